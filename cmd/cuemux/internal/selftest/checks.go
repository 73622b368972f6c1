package selftest

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"

	"cuemux/panes/proc"
	"cuemux/panes/shell"
	"cuemux/panes/tmux"
)

// Unless a check asks for a shell, its commands are valid in zsh, bash and sh alike.
var checks = []check{
	{name: "exit status", success: "an exit code and a signal's came back", run: checkExitStatus},
	{name: "output", success: "a tab, quotes, Unicode and 50,000 lines came back whole", run: checkOutput},
	{name: "session", success: "a folder and a variable carried to the next command", run: checkSession},
	{name: "no prompt", success: "a command that only sleeps was not taken for a question", run: checkNoPrompt},
	{name: "input", success: "a question on the terminal was seen and answered", run: checkInput},
	{name: "confirm", success: "a [y/N] was seen and answered", run: checkConfirm},
	{name: "password", success: "a password prompt was seen and answered, and the password not kept", run: checkPassword},
	{name: "repl", success: "a shell's prompt was seen, and a command run there", run: checkREPL},
	{name: "pager", success: "a pager was seen and left", run: checkPager},
	{name: "fullscreen", success: "a full-screen program was seen and read", run: checkFullscreen},
	{name: "keys", success: "keys arrived as their bytes, and Ctrl-C interrupted", run: checkKeys},
	{name: "kill", success: "a kill ended a task's children and its orphan", run: checkKill},
	{name: "timeout", success: "a deadline ended a command", run: checkTimeout},
	{name: "restart", success: "a task outlived its server, and another answered it", run: checkRestart},
	{name: "window", success: "a task showed in its window, and took a person's keys", run: checkWindow},
	{name: "REPL pane", success: "several lines ran in a person's shell, and a dispatch got its answer", run: checkPane},
	{name: "pane keys", success: "keys arrived in a person's pane as their bytes", run: checkPaneKeys},
	{name: "bash meaning", success: "words, arrays, a glob without a match and ** meant what they mean in bash", run: checkBashMeaning},
	{name: "zsh code", success: "code that only zsh can run ran there", run: checkZshCode},
	{name: "bash hook", success: "bash reported a pipeline's statuses, and saved its session under a trap", run: checkBashHook},
	{name: "both shells", success: "each shell called a function of the other", run: checkBothShells},
	{name: "filter", success: "a final tail gave its lines, and a final head stopped its writer", run: checkFilter},
	{name: "Claude's Bash", success: "a script like Claude Code's ran once as a task, and ended with its caller", run: checkPrefix},
	{name: "sandbox", success: "a command wrote only in its project, missed a hidden file, and could ask", run: checkSandbox},
	{name: "masks", success: "a secret was masked in the reply and on disk, and its mask refused", run: checkMasks},
	{name: "undo", success: "deleted, changed and renamed files came back with their modes", run: checkUndo},
}

const askName = `printf 'Name: '; read -r name; echo "hello $name"`

func checkExitStatus(t *trial) {
	t.endsWith("7", "", t.run("exit 7"))
	t.endsWith("143", "", t.run("kill -TERM $$"))
}

func checkOutput(t *trial) {
	const text = "a\tb ! \"c\" é 日本 ✓"
	t.endsWith("0", text+"\nerr\n", t.run("printf '%s\\n' "+shell.Quote(text)+"; echo err >&2"))
	task := t.run("seq 50000")
	t.endsWith("0", "50000\n", task)
	t.require(strings.Contains(t.call("zsh_read", args{"task_id": task.ID, "from_line": 25000, "lines": 1}), "25000"), "line 25000")
}

func checkSession(t *trial) {
	t.endsWith("0", "", t.run("mkdir inner && cd inner && export COLOUR=blue", args{"session": "s"}))
	t.endsWith("0", "inner blue", t.run(`echo "${PWD##*/} $COLOUR"`, args{"session": "s"}))
}

func checkNoPrompt(t *trial) {
	t.endsWith("0", "done", t.run("printf 'Compiling... '; sleep 2; echo done"))
}

func checkInput(t *trial) {
	task := t.run(askName)
	t.waitsFor("input", task)
	t.endsWith("0", "hello Ada", t.answer(task, args{"input": "Ada"}))
}

func checkConfirm(t *trial) {
	task := t.run(`printf 'Go on? [y/N] '; read -r answer; echo "said $answer"`)
	t.waitsFor("confirm", task)
	t.endsWith("0", "said y", t.answer(task, args{"input": "y"}))
}

// checkPassword closes the command's output first. On macOS the pipe then reads
// as readable for ever, which must not hide the prompt.
func checkPassword(t *trial) {
	task := t.run(`exec >/dev/null 2>&1 </dev/tty; stty -echo; printf 'Password: ' >/dev/tty; read -r secret; stty echo; [ ${#secret} = 11 ]`)
	t.waitsFor("password", task)
	t.endsWith("0", "", t.answer(task, args{"input": "opensesame!"}))
	t.require(!strings.Contains(t.call("zsh_read", args{"task_id": task.ID}), "opensesame"), "no password in the log")
}

func checkREPL(t *trial) {
	task := t.run(`PS1='$ ' ENV= /bin/sh -i`, args{"pty": true})
	t.waitsFor("repl", task)
	t.require(t.output("execute_command", args{"pane": task.ID, "command": "echo $((6 * 7))"}).Output == "42", "the output 42")
}

// checkPager uses more, since a small Linux may lack less. On macOS they are one.
func checkPager(t *trial) {
	task := t.run("seq 500 >numbers; more numbers", args{"pty": true})
	t.waitsFor("pager", task)
	t.endsWith("0", "", t.answer(task, args{"keys": []string{"q"}}))
}

func checkFullscreen(t *trial) {
	task := t.run(`stty raw -echo; printf '\033[?1049h\033[5;10Hmiddle'; dd bs=1 count=1 >/dev/null 2>&1; printf '\033[?1049l'`, args{"pty": true})
	t.waitsFor("fullscreen", task)
	t.require(strings.Contains(t.call("zsh_poll", args{"task_id": task.ID, "screen": true}), "         middle"), "the text in column 10")
	t.endsWith("0", "", t.answer(task, args{"keys": []string{"q"}}))
}

// printBytes prints six bytes of input in hex, without spaces.
const printBytes = `stty raw -echo -iexten; printf 'Keys: '; dd bs=1 count=6 2>/dev/null | od -An -tx1 | tr -d ' '`

// keyBytes are Escape, Up, Ctrl-C and Backspace.
const keyBytes = "1b1b5b41037f"

func checkKeys(t *trial) {
	task := t.run(printBytes, args{"pty": true, "wait_for": "Keys:"})
	t.call("zsh_send", args{"task_id": task.ID, "keys": []string{"Escape", "Up", "C-c", "BSpace"}, "wait": 0})
	t.eventually("the bytes "+keyBytes, func() bool { return strings.Contains(t.call("zsh_read", args{"task_id": task.ID}), keyBytes) })

	task = t.run(`exec sh -c 'echo started; exec sleep 100'`, args{"wait_for": "started"})
	t.endsWith("130", "", t.answer(task, args{"keys": []string{"C-c"}}))
}

func checkKill(t *trial) {
	task := t.run(`sleep 100 & echo $! >pids; (nohup sleep 100 >/dev/null 2>&1 & echo $! >>pids); echo started; wait`, args{"wait_for": "started"})
	pids, err := os.ReadFile(t.project + "/pids")
	t.must(err)
	t.require(len(strings.Fields(string(pids))) == 2, "two children")
	t.call("zsh_kill", args{"task_id": task.ID})
	for word := range strings.FieldsSeq(string(pids)) {
		t.awaitEnd(word)
	}
}

func (t *trial) awaitEnd(process string) {
	pid, err := strconv.Atoi(process)
	t.must(err)
	t.eventually("process "+process+" to end", func() bool {
		p, err := proc.Get(pid)
		return err != nil || p.State == proc.Zombie
	})
}

func checkTimeout(t *trial) {
	t.require(t.run("sleep 100", args{"timeout": 1}).State == "TIMEOUT", "TIMEOUT")
}

func checkRestart(t *trial) {
	shared := t.client
	first := t.useNewServer()
	defer first.Kill()
	task := t.run(askName)
	first.Kill()
	t.client = shared
	t.endsWith("0", "hello again", t.answer(task, args{"input": "again"}))
}

func checkWindow(t *trial) {
	t.needTmux()
	task := t.run(askName)
	pane := task.Fields["pane"]
	t.require(pane != "", "a pane")
	t.waitForScreen(pane, "\nName:")
	t.must(t.tmux.Write(t.ctx, tmux.WriteRequest{Pane: pane, Text: "person\r"}))
	t.waitForScreen(pane, "hello person")
	t.endsWith("0", "hello person", t.await(task))
}

// checkPane prefers a shell with a line editor, since that is what people use.
func checkPane(t *trial) {
	pane := t.openPane("/bin/sh", "-c", `export PS1='ready$ '; command -v zsh >/dev/null && exec zsh -f; exec bash --norc`)
	t.waitForScreen(pane, "ready$")
	loop := args{"pane": pane, "command": "for word in one two; do\n\techo \"$word!\"\ndone"}
	t.require(t.output("execute_command", loop).Output == "one!\ntwo!", "the output one! and two!")
	sum := args{"target": pane, "text": "echo $((6 * 7))", "wait": patience.Seconds()}
	t.require(strings.Contains(t.output("tabs_dispatch", sum).Reply, "42"), "the reply 42")
}

func checkPaneKeys(t *trial) {
	pane := t.openPane("/bin/sh", "-c", printBytes+"; exec sleep 100")
	t.waitForScreen(pane, "Keys:")
	for _, key := range []string{"escape", "up", "C-c", "backspace"} {
		t.call("tabs_send_keystroke", args{"target": pane, "key": key})
	}
	t.waitForScreen(pane, keyBytes)
}

// output calls a tool that answers in JSON.
func (t *trial) output(tool string, arguments args) (result struct{ Output, Reply string }) {
	t.require(json.Unmarshal([]byte(t.call(tool, arguments)), &result) == nil, "JSON")
	return result
}
