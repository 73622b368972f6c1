package install_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
	"cuemux/panes/proc"
	"cuemux/panes/shell"
)

// bashTool plays Claude Code's Bash tool, with the prefix installed.
type bashTool struct {
	*rig.Box
	t *testing.T
	// program is a link to the binary, and wrapper the prefix.
	program, wrapper string
	server           *rig.Client
}

func withPrefix(t *testing.T) *bashTool {
	t.Parallel()
	box := rig.New(t)
	b := &bashTool{Box: box, t: t, program: box.Bin + "/cuemux", wrapper: box.Home + "/.claude/cuemux-shell"}
	if err := os.Symlink(box.Cuemux, b.program); err != nil {
		t.Fatal(err)
	}
	box.Write("web/file", "")
	box.Setenv("SHELL", rig.Need(t, "bash"))
	box.Setenv("SHLVL", "1")
	b.install()
	box.Setenv("CLAUDE_CODE_SHELL_PREFIX", b.wrapper)
	return b
}

func (b *bashTool) install() {
	install := b.Command(b.program, "install", "claude")
	install.Env = append(install.Env, "PATH="+b.Bin)
	expect(b.t, install, 0, "Claude's own Bash runs in cuemux")
}

func (b *bashTool) serve() *bashTool {
	b.server = b.ConnectAs(mcpclient.Identity{Name: "claude-code"})
	return b
}

func (b *bashTool) script(command string) string {
	return "source " + b.Home + "/shell-snapshots/none 2>/dev/null || true && eval " + shell.Quote(command) + " < /dev/null && pwd -P >| " + b.Root + "/cwd"
}

func (b *bashTool) bash(command string, env ...string) *exec.Cmd {
	cmd := b.Command(b.wrapper, b.script(command))
	cmd.Env = append(append(cmd.Env[:len(cmd.Env):len(cmd.Env)], fmt.Sprint("CLAUDE_PID=", os.Getpid())), env...)
	return cmd
}

// counted fails after it has left a mark, and says whether it is a task.
const counted = `echo x >> count; echo "as ${CUEMUX_TASK:+a task}."; exit 7`

func (b *bashTool) runsOnce(how string, env ...string) {
	b.t.Helper()
	_ = os.Remove(b.Work + "/count")
	if got := expect(b.t, b.bash(counted, env...), 7); got.stdout+got.stderr != how+"\n" || read(b.t, b.Work+"/count") != "x\n" {
		b.t.Errorf("got %+v, and ran %q times; want %q", got, read(b.t, b.Work+"/count"), how)
	}
}

const asTask, inPlace = "as a task.", "as ."

// starts starts a command that writes its pid and waits, and returns that process.
func (b *bashTool) starts(out *bytes.Buffer) (*exec.Cmd, proc.Identity) {
	b.t.Helper()
	_ = os.Remove(b.Work + "/pid")
	cmd := b.bash("echo x >> count; sh -c 'echo $$ > pid; until [ -e go ]; do sleep 0.05; done'; echo over; exit 3")
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Start(); err != nil {
		b.t.Fatal(err)
	}
	var process proc.Process
	rig.Eventually(b.t, func() (err error) {
		text, _ := os.ReadFile(b.Work + "/pid")
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		process, err = proc.Get(pid)
		return err
	})
	return cmd, process.Identity()
}

func TestBashGivesTheSameResultAsATask(t *testing.T) {
	b := withPrefix(t).serve()
	merged := func(cmd *exec.Cmd) string {
		_ = os.Remove(b.Root + "/cwd")
		out, _ := cmd.CombinedOutput()
		folder, _ := os.ReadFile(b.Root + "/cwd")
		return fmt.Sprintf("%s\nstatus %d in %s", out, cmd.ProcessState.ExitCode(), folder)
	}
	for _, program := range []string{rig.Need(t, "bash"), rig.Need(t, "zsh")} {
		for _, command := range []string{
			`echo "it's" '"a"' \$x`, "cd web", "cd web; false", "echo a; echo b >&2; echo c", "no-such-program", "if then", "exit 125",
			`printf 'a\r\nb\033[31m\0\377'`, "seq 300000", "head -c 70000 /bin/ls", "read x; echo $?", "test -t 0 || test -t 1 || echo none",
			"umask; ulimit -n; echo $SHLVL $0", "env | grep -v '^_=\\|^CUEMUX_TASK=' | sort", "sleep 0.1 > /dev/null 2>&1 &",
			"echo 'Name: '; sleep 0.6; echo done", "yes | head -1",
		} {
			prefixed := b.bash(command, "SHELL="+program, "odd-name=1", "BASH_FUNC_f%%=() {  echo f\n}")
			plain := b.Command(program, "-c", b.script(command))
			plain.Env = prefixed.Env
			if got, want := merged(prefixed), merged(plain); got != want {
				t.Errorf("%s in %s:\ngot  %.2000q\nwant %.2000q", command, program, got, want)
			}
		}
	}
	b.runsOnce(asTask)
	if listed := expect(t, b.Command(b.Cuemux, "ls"), 0, "yes | head -1").stdout; strings.Contains(listed, "eval") {
		t.Errorf("ls shows Claude's script:\n%s", listed)
	}
	if reply := b.server.Text("zsh", rig.Args{"command": "true"}); strings.Count(reply, "[") != 1 {
		t.Errorf("the next reply tells of commands whose end the model has seen:\n%s", reply)
	}
}

func TestBashGetsItsInput(t *testing.T) {
	b := withPrefix(t).serve()
	cmd := b.bash("wc -c; echo ${CUEMUX_TASK:+task}")
	cmd.Args[1], cmd.Stdin = strings.Replace(cmd.Args[1], " < /dev/null", "", 1), bytes.NewReader(make([]byte, 300000))
	expect(t, cmd, 0, "300000\ntask\n")
}

func TestBashIsATaskWithoutAServerToo(t *testing.T) {
	b := withPrefix(t)
	b.runsOnce(asTask)
	b.serve().runsOnce(asTask)
	if err := b.server.Cmd.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	b.runsOnce(asTask)
	_ = b.server.Cmd.Process.Signal(syscall.SIGCONT)
	b.server.Text("zsh_health", nil)
	b.runsOnce(asTask)
	b.server.Kill()
	b.runsOnce(asTask)
}

func TestBashWorksWhateverBecomesOfTheBinary(t *testing.T) {
	b := withPrefix(t)
	whole := read(t, b.Cuemux)
	for _, text := range []string{"", whole[:4096], "\x7fELF rubbish", "#!/bin/sh\necho usage; echo no such command >&2; exit 2\n", "#!/bin/sh\nkill -SEGV $$\n"} {
		_ = os.Remove(b.program)
		b.runsOnce(inPlace)
		b.Write(b.program, text)
		b.runsOnce(inPlace)
	}
}

func TestBashWorksWhenNoTaskCanStart(t *testing.T) {
	b := withPrefix(t)
	b.Settings("[rules]\ndeny = ['touch denied*']\nask = ['touch asked*']\n")
	noTmux := []string{"CUEMUX_BACKEND=tmux", "CUEMUX_TMUX_SOCKET=" + b.Work + "/web/file/socket"}
	for _, env := range [][]string{noTmux, {"SANDBOX_RUNTIME=1"}} {
		b.runsOnce(inPlace, env...)
		expect(t, b.bash("touch denied", env...), 126, "denied", "nothing was run")
		expect(t, b.bash("touch asked", env...), 126, "approval", "nothing was run")
	}
	unwritable := "CUEMUX_HOME=" + b.Work + "/web/file/state"
	expect(t, b.bash(counted, unwritable), 7)
	expect(t, b.bash("touch denied", unwritable), 126, "denied")
	if left, _ := os.ReadDir(b.Work); len(left) != 2 || read(t, b.Work+"/count") != "x\nx\n" {
		t.Errorf("the project has %v", left)
	}
}

func TestACommandInAnotherNamespaceStaysThere(t *testing.T) {
	if runtime.GOOS != "linux" {
		return // there are no namespaces
	}
	b := withPrefix(t).serve()
	inner := b.bash(counted)
	confined := b.Command(rig.Need(t, "bwrap"), append([]string{"--dev-bind", "/", "/"}, inner.Args...)...)
	confined.Env = inner.Env
	expect(t, confined, 7, inPlace)
}

func TestOnlyOurOwnRulesApplyToBash(t *testing.T) {
	b := withPrefix(t)
	b.Settings("[rules]\ndeny = ['touch denied*']\nask = ['touch asked*']\n")
	b.Write(b.Home+"/.bashrc", "alias td='touch denied'\n")
	b.Write(".claude/settings.json", `{"permissions": {"ask": ["Bash(touch approved*)"]}}`)
	b.serve()
	expect(t, b.bash("touch approved"), 0) // Claude Code has asked already
	expect(t, b.bash("cd . && env touch denied"), 126, "denied")
	expect(t, b.bash("td"), 126, "denied")
	expect(t, b.bash("touch asked"), 125, "waiting=approval")
	for name, wanted := range map[string]bool{"approved": true, "denied": false, "asked": false} {
		if _, err := os.Stat(b.Work + "/" + name); (err == nil) != wanted {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheCommandEndsWithItsWrapper(t *testing.T) {
	b := withPrefix(t).serve()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		wrapper, command := b.starts(new(bytes.Buffer))
		if signal == syscall.SIGKILL {
			b.server.Kill() // the runner does it alone
		}
		_ = wrapper.Process.Signal(signal)
		rig.Eventually(t, func() error {
			if command.Alive() {
				return fmt.Errorf("it runs on after %v", signal)
			}
			return nil
		})
		_ = wrapper.Wait()
	}
}

func TestACommandOutlivesItsServerButIsNotRepeatedAfterTmux(t *testing.T) {
	b := withPrefix(t).serve()
	var out bytes.Buffer
	wrapper, _ := b.starts(&out)
	b.Tmux("kill-server")
	if _ = wrapper.Wait(); wrapper.ProcessState.Success() || !strings.Contains(out.String(), "[cuemux: task ") || read(t, b.Work+"/count") != "x\n" {
		t.Errorf("%v: %s", wrapper.ProcessState, &out)
	}
	b.runsOnce(asTask)

	out.Reset()
	wrapper, _ = b.starts(&out)
	b.server.Kill()
	b.Write("go", "")
	if _ = wrapper.Wait(); wrapper.ProcessState.ExitCode() != 3 || out.String() != "over\n" {
		t.Errorf("%v: %s", wrapper.ProcessState, &out)
	}
}

func TestAChildThatBashLeavesBehindGoesOn(t *testing.T) {
	b := withPrefix(t).serve()
	expect(t, b.bash("(until [ -e go ]; do sleep 0.05; done; echo late; touch alive) &"), 0)
	b.Write("go", "")
	rig.Eventually(t, func() error { _, err := os.Stat(b.Work + "/alive"); return err })
}

func TestAQuestionOnTheTerminalEndsTheCall(t *testing.T) {
	b := withPrefix(t).serve()
	for command, says := range map[string]string{
		`python3 -c 'import getpass; print("before", flush=True); print("got", len(getpass.getpass("Passphrase: ")))'`: "waiting=password",
		`echo before; printf 'Go on? [y/N] '; read -r a < /dev/tty; echo got ${#a}`:                                    "waiting=confirm",
	} {
		got := expect(t, b.bash(command), 125, "before\n", says, "zsh_send")
		id := regexp.MustCompile(`task_id=(\w+)`).FindStringSubmatch(got.stderr)[1]
		if sent := b.server.Text("zsh_send", rig.Args{"task_id": id, "input": "abc"}); !strings.Contains(sent, "got 3") || strings.Contains(sent, "before") {
			t.Errorf("%s: %s", command, sent)
		}
	}
}

func TestAQuestionThatMetTheEndOfInputNamesZsh(t *testing.T) {
	b := withPrefix(t).serve()
	for command, asked := range map[string]bool{
		"rm -i web/file": true, `python3 -c 'input("Name: ")'`: true, "printf 'Name: '; read x": true, "echo 'Continue? [Y/n] Abort.'; false": true,
		"printf 'Result: '": false, "echo 'Why?'; false": false, `echo 'read -p "Go? [y/N] " x'`: false,
	} {
		if got := run(t, b.bash(command)); strings.Contains(got.stderr, "zsh tool") != asked {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestHooksAndServersRunInPlace(t *testing.T) {
	b := withPrefix(t).serve()
	b.Setenv("BASH_ENV", b.Write("noisy", "echo noise\n"))
	b.Setenv("CLAUDE_PROJECT_DIR", b.Work)
	b.Setenv("SHELL", rig.Need(t, "zsh"))
	b.Setenv("api-key", "kept")
	server := b.Command(b.wrapper, `printenv api-key`)
	if got := expect(t, server, 0); got.stdout != "kept\n" {
		t.Errorf("a server got %+v", got)
	}
	b.Setenv("CLAUDE_PID", fmt.Sprint(os.Getpid()))
	hook := b.Command(b.wrapper, `cat; echo "$0$CUEMUX_TASK"; echo blocked >&2; exit 2`)
	hook.Stdin = strings.NewReader("{}")
	if got := run(t, hook); got != (outcome{"{}/bin/sh\n", "blocked\n", 2}) {
		t.Errorf("a hook got %+v", got)
	}
	unknown := b.Command(b.wrapper, b.script("echo ${ZSH_VERSION:+zsh}$CUEMUX_TASK.")+"; true")
	expect(t, unknown, 0, "zsh.\n")
}

func TestThePersonsOwnPrefixStaysInEffect(t *testing.T) {
	b := withPrefix(t)
	own := b.Write(b.Home+"/my 'own' prefix", "#!/bin/sh\nprintf '%s ' \"$1\"; exec sh -c \"$2\"\n")
	b.Write(b.Home+"/.claude/settings.json", fmt.Sprintf(`{"env": {"CLAUDE_CODE_SHELL_PREFIX": %q}}`, own+" -v"))
	b.install()
	b.runsOnce("-v " + asTask)
	expect(t, b.Command(b.wrapper, "echo hook"), 0, "-v hook")
	_ = os.Remove(b.program)
	b.runsOnce("-v " + inPlace)
}

func TestWhatBashDestroysCanBeUndone(t *testing.T) {
	b := withPrefix(t).serve()
	b.Write("web/file", "a day's work")
	expect(t, b.bash("cd web && rm file"), 0)
	expect(t, b.Command(b.Cuemux, "undo"), 0, "web/file")
	if got := read(t, b.Work+"/web/file"); got != "a day's work" {
		t.Errorf("got %q", got)
	}
}

func TestSecretsInBashAreMasked(t *testing.T) {
	b := withPrefix(t).serve()
	const secret = "SHOP_API_TOKEN=made-up-9f3Kq7Lm2Xz8"
	shown := expect(t, b.bash("echo $SHOP_API_TOKEN", secret), 0, "SHOP_API_TOKEN").stdout
	asked := expect(t, b.bash(`printf "Use $SHOP_API_TOKEN? [y/N] " > /dev/tty; read -r a < /dev/tty`, secret), 125, "Use ")
	if all := shown + asked.stdout + asked.stderr; strings.Contains(all, "made-up") {
		t.Errorf("got %s", all)
	}
	expect(t, b.bash("echo "+shell.Quote(strings.TrimSpace(shown))+" > key", secret), 126, "nothing was run")
}

func TestThePrefixDoesNotWaitForTheMCPLibrary(t *testing.T) {
	b := withPrefix(t).serve()
	direct := b.Command("sh", "-c", `exec "$0" __shell 3>&1 4>&2`, b.Cuemux)
	direct.Env = b.bash("").Env
	direct.Env = append(direct.Env, "GODEBUG=inittrace=1", "CUEMUX_SCRIPT="+b.script("echo ran"))
	if got := expect(t, direct, 0, "ran", "init runtime"); strings.Contains(got.stderr, "mcp-go/server") {
		t.Errorf("each command pays for the library:\n%s", got.stderr)
	}
}

func TestACommandDoesNotFindItsOwnTextAmongTheProcesses(t *testing.T) {
	b := withPrefix(t).serve()
	for _, how := range []string{asTask, inPlace} {
		word := fmt.Sprintf("absent%d%d", os.Getpid(), len(how))
		command := fmt.Sprintf(`pgrep -f %s; ps -eo args | grep -c '[a]%s'; echo "as ${CUEMUX_TASK:+a task}.$__0"; cd web`, word, word[1:])
		if got := expect(t, b.bash(command), 0); got.stdout+got.stderr != "0\n"+how+"\n" || read(t, b.Root+"/cwd") != b.Work+"/web\n" {
			t.Errorf("got %+v; want %q", got, how)
		}
		_ = os.Remove(b.program)
	}
}
