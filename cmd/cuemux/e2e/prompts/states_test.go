package prompts_test

// A state is a real program in a known state. The labels are model-labelled.
//
// Commands run in a folder that holds `file` and `long`, with $SSH for a
// loopback sshd and $SUDO for a setuid program that asks for a password.
type state struct {
	name    string
	pty     bool
	command string
	// is holds the waiting= field, or for a working program the text which
	// shows that it has reached the state.
	is string
	// reduced is the waiting= field without the kernel's evidence, where that
	// is wrong; "" means that it is right.
	reduced string
}

const (
	pipes, pty = false, true
	none       = "(none)"
)

var waitingStates = []state{
	{"read, no prompt", pipes, `read -r reply`, "input", ""},
	{"cat in a pipeline", pipes, `cat | sort`, "input", none},
	{"read beside a background job", pipes, `sleep 300 & printf 'Name: '; read -r name`, "input", none},
	{"read with a time limit", pty, `bash -c 'read -t 300 -p "Your name: " name'`, "input", ""},
	{"read under timeout", pipes, `timeout 300 sh -c 'printf "Name: "; read name'`, "input", ""},
	{"one key, no prompt", pty, `read -k1`, "input", ""},
	{"python, Japanese", pipes, `python3 -c 'input("お名前は？")'`, "input", ""},
	{"perl, German, whole line", pipes, `perl -e '$|=1; print "Bitte Namen eingeben\n"; <STDIN>'`, "input", none},
	{"ruby, Arabic, /dev/tty", pipes, `ruby -e 'File.open("/dev/tty", "r+") { |t| t.print "ما اسمك؟ "; t.gets }'`, "input", ""},
	{"node readline", pty, `node -e 'require("readline").createInterface(process.stdin, process.stdout).question("package name: (demo) ", process.exit)'`, "input", ""},
	{"node stdin, no prompt", pipes, `node -e 'process.stdin.on("data", process.exit)'`, "input", none},
	{"go, no prompt", pipes, `$KEYSERVER ask`, "input", none},
	{"node watcher, raw keys", pty, `node -e 'fs.watch("."); process.stdin.setRawMode(true).resume(); console.log("Watch Usage\n › Press q to quit.")'`, "input", ""},
	{"bash select", pty, `bash -c 'select x in red blue; do break; done'`, "input", ""},
	{"xargs", pty, `xargs echo`, "input", none},
	{"read over ssh", pipes, `$SSH box 'printf "Name: "; read name'`, "input", ""},
	{"read under script", pty, `script -qc 'read name' /dev/null`, "input", none},

	{"python getpass", pipes, `python3 -c 'import getpass; getpass.getpass()'`, "password", ""},
	{"read -s, Finnish", pty, `bash -c 'read -s -p "Salasana " word'`, "password", ""},
	{"read -s, no prompt", pty, `read -rs word`, "password", ""},
	{"read -s in a script", pipes, `printf '#!/bin/bash\nread -rsp Key: key\n' >ask; chmod +x ask; ./ask`, "password", ""},
	{"ssh password", pipes, `$SSH password true`, "password", ""},
	{"ssh passphrase", pty, `$SSH locked true`, "password", ""},
	{"getpass over ssh", pty, `$SSH -t box "python3 -c 'import getpass; getpass.getpass()'"`, "password", ""},
	{"sudo", pipes, `$SUDO -l`, "password", ""},
	{"pass insert", pty, `mkdir store; echo key >store/.gpg-id; PASSWORD_STORE_DIR=store pass insert site`, "password", ""},
	{"openssl", pipes, `openssl enc -aes-256-cbc -pbkdf2 -in file`, "password", ""},

	{"rm -i", pipes, `rm -i file`, "confirm", ""},
	{"ssh host key", pipes, `$SSH stranger true`, "confirm", ""},
	{"git add -p", pty, `git init -q; git add file; echo more >>file; git add -p`, "confirm", ""},
	{"zsh read -q, French", pipes, `read -q '?Continuer ? [o/N] '`, "confirm", ""},

	{"python", pty, `python3`, "repl", ""},
	{"python on pipes", pipes, `python3 -i`, "repl", ""},
	{"ipython", pty, `ipython3`, "repl", ""},
	{"pdb", pipes, `python3 -c 'breakpoint(); pass'`, "repl", ""},
	{"node", pty, `node`, "repl", ""},
	{"irb", pty, `irb`, "repl", ""},
	{"iex", pty, `iex`, "repl", ""},
	{"sbcl", pty, `sbcl`, "repl", ""},
	{"gdb", pty, `gdb -q`, "repl", ""},
	{"sqlite3", pty, `sqlite3`, "repl", ""},
	{"bash", pty, `bash --norc`, "repl", ""},
	{"zsh, themed", pty, `PS1=$'%~\n✦ ' RPS1=%T zsh -f`, "repl", ""},
	{"fish", pty, `fish --no-config`, "repl", ""},
	{"shell over ssh", pty, `$SSH -t box sh`, "repl", ""},

	{"less", pty, `less long`, "pager", ""},
	{"less in a pipeline", pty, `seq 1000000 | less`, "pager", ""},
	{"more", pty, `more long`, "pager", ""},

	{"vim", pty, `vim -u NONE file`, "fullscreen", ""},
	{"vim on pipes", pipes, `vim -u NONE --not-a-term`, "fullscreen", ""},
	{"top", pty, `top`, "fullscreen", ""},
	{"python curses", pty, `python3 -c 'import curses; curses.wrapper(lambda screen: screen.getch())'`, "fullscreen", ""},
	{"vim over ssh", pty, `$SSH -t box vim -u NONE`, "fullscreen", ""},
}

const (
	nodeServer   = `require("http").createServer().listen(0, "127.0.0.1", () => console.log("ready\npress h + enter for help"))`
	pythonServer = `import http.server, sys, threading; s = http.server.HTTPServer(("127.0.0.1", 0), None); print("ready", flush=True)`
)

var workingStates = []state{
	{"sleep", pipes, `echo ready; sleep 300`, "ready", ""},
	{"loading", pipes, `printf 'loading ... '; sleep 300`, "loading", ""},
	{"loading, pty", pty, `printf 'loading ... '; sleep 300`, "loading", ""},
	{"sleep into cat", pipes, `echo ready; sleep 300 | cat`, "ready", ""},
	{"python into read", pipes, `echo ready; python3 -c 'import time; time.sleep(300)' | sh -c 'read line'`, "ready", ""},
	{"sleep into read", pty, `echo ready; sleep 300 | read -r line`, "ready", ""},
	{"label, then sleep", pty, `printf 'Checking disk: '; sleep 300`, "disk", ""},
	{"question, then sleep", pipes, `printf 'Continue? [y/N] '; sleep 300`, "Continue", ""},
	{"echo off, then sleep", pty, `stty -echo; printf 'Password: '; sleep 300`, "Password", ""},
	{"raw, then sleep", pty, `stty raw; printf 'ready> '; sleep 300`, "ready", ""},
	{"computing", pipes, `nice -n 19 perl -e '$|=1; print "ready\n"; 1 while 1'`, "ready", ""},
	{"label, then python works", pipes, `python3 -uc 'import time; print("Result: ", end=""); time.sleep(300)'`, "Result", "input"},
	{"python prints its prompt", pty, `python3 -uc 'import time; print(">>> ", end=""); time.sleep(300)'`, ">>>", "repl"},
	{"percentage", pty, `perl -e '$|=1; print "\rFetching 42%"; sleep 300'`, "42%", ""},
	{"progress bar", pty, `ruby -e 'print "\e[?25l[=====>"; sleep 300'`, "===", ""},
	{"tail -f", pipes, `tail -f file`, "one", ""},
	{"fifo", pipes, `mkfifo fifo; echo ready; cat <>fifo`, "ready", ""},
	{"lock", pipes, `echo ready; flock file flock file true`, "ready", ""},
	{"wait", pty, `sleep 300 & echo ready; wait`, "ready", ""},
	{"blocked writer", pipes, `echo ready; yes | sleep 300`, "ready", ""},
	{"background reader", pipes, `bash -c 'cat <&0 & echo ready; sleep 300; true'`, "ready", ""},
	{"background reader of the terminal", pty, `cat </dev/tty & echo ready; sleep 300`, "ready", ""},
	{"looks for a key between steps", pty, `bash -c 'echo ready; until read -t 0.05 -n 1; do sleep 0.05; done'`, "ready", ""},
	{"read as a timer", pipes, `bash -c 'echo ready; until read -t 2; do :; done'`, "ready", "input"},
	{"python select loop", pipes, `python3 -uc $'import select\nprint("ready")\nwhile not select.select([0], [], [], 0.5)[0]: pass'`, "ready", ""},
	{"python server", pipes, `python3 -c '` + pythonServer + `; s.serve_forever()'`, "ready", ""},
	{"python server, key thread", pty, `python3 -c '` + pythonServer + `; threading.Thread(target=sys.stdin.readline).start(); s.socket.accept()'`, "ready", ""},
	{"python server thread, keys", pipes, `python3 -c '` + pythonServer + `; threading.Thread(target=s.serve_forever).start(); sys.stdin.readline()'`, "ready", ""},
	{"python worker, key thread", pipes, `python3 -uc 'import sys, threading as t; e = t.Event(); t.Timer(0.01, sys.stdin.readline).start(); print("ready"); e.wait(300)'`, "ready", ""},
	{"python asyncio, keys", pty, `python3 -uc 'import asyncio; l = asyncio.new_event_loop(); l.run_until_complete(l.create_server(None, "127.0.0.1", 0)); l.add_reader(0, l.stop); print("ready"); l.run_forever()'`, "ready", ""},
	{"node server, lines", pipes, `node -e '` + nodeServer + `; process.stdin.resume()'`, "ready", ""},
	{"node server, raw keys", pty, `node -e '` + nodeServer + `; process.stdin.setRawMode(true).resume()'`, "ready", ""},
	{"node timer, keys", pipes, `node -e 'setTimeout(() => {}, 3e5); process.stdin.resume(); console.log("ready")'`, "ready", ""},
	{"node supervisor, keys", pty, `node -e 'child_process.spawn("sleep", ["300"], {stdio: "inherit"}); process.stdin.resume(); console.log("ready")'`, "ready", ""},
	{"go server, keys", pty, `$KEYSERVER serve`, "ready", ""},
	{"go timer, keys", pipes, `$KEYSERVER tick`, "ready", ""},
	{"ssh", pipes, `$SSH box 'echo ready; sleep 300'`, "ready", ""},
	{"ssh -t, loading", pty, `$SSH -t box 'printf "loading ... "; sleep 300'`, "loading", ""},
	{"script", pty, `script -qc 'printf "Checking disk: "; sleep 300' /dev/null`, "disk", "input"},
	{"python REPL at work", pty, `python3 -ic 'import time; print("ready"); time.sleep(300)'`, "ready", ""},
	{"gdb runs a program", pty, `gdb -q -ex run --args sh -c 'echo rea""dy; exec sleep 300'`, "ready", ""},
	{"sbcl at work", pty, `sbcl --noinform --eval '(progn (write-line "ready") (finish-output) (sleep 300))'`, "ready", ""},
	{"elixir at work", pty, `elixir -e 'IO.puts("ready"); Process.sleep(300_000)'`, "ready", ""},
	{"sqlite3 at work", pty, `sqlite3 -cmd '.print ready' -cmd '.shell sleep 300'`, "ready", ""},
	{"interactive bash at work", pty, `bash --norc -ic 'echo ready; sleep 300; true'`, "ready", ""},
	{"watch", pty, `watch -n 300 echo ready`, "ready", "fullscreen"},
	{"waits for the terminal's answer", pty, `bash -c 'echo ready; while :; do printf "Size: "; read -rs -d R -p $'\''\e[6n'\''; echo; done'`, "ready", ""},
	{"awaits an answer that never comes", pty, `bash -c 'echo ready; while :; do read -rs -t 0.3 -d c -p $'\''\e[?77n'\''; done'`, "ready", ""},
	{"stopped reader", pipes, `echo ready; perl -e 'kill STOP => $$; <STDIN>'; sleep 300`, "ready", ""},
	{"gpg awaits its data", pipes, `echo ready; sleep 300 | gpg --homedir . --enarmor`, "ready", ""},
	{"stdin is elsewhere", pipes, `echo ready; cat < <(sleep 300)`, "ready", ""},
}

// Standard input is the terminal, so programs show their menus
// without pty. $MENUS is the folder of the npm packages, and the folder of each
// state holds vitest's `a.test.js`.
const (
	clack    = `node -e 'const p = await import(process.env.MENUS + "/@clack/prompts/dist/index.mjs"); `
	inquirer = `node -e 'const p = require(process.env.MENUS + "/@inquirer/prompts"); `
	ora      = `node -e 'const p = await import(process.env.MENUS + "/ora/index.js"); `
	esm      = `' --input-type=module`
)

var menuStates = []state{
	{"bash read -p", pipes, `bash -c 'read -p "Drop the tables? [y/N] "'`, "confirm", ""},
	{"bare python", pipes, `python3`, "repl", ""},
	{"clack text", pipes, clack + `p.text({message: "Project name"})` + esm, "input", ""},
	{"clack menu", pipes, clack + `p.select({message: "Pick one", options: [{value: "a"}, {value: "b"}]})` + esm, "input", ""},
	{"clack checkboxes, pty", pty, clack + `p.multiselect({message: "Pick some", options: [{value: "a"}]})` + esm, "input", ""},
	{"inquirer menu", pipes, inquirer + `p.select({message: "Pick one", choices: ["a", "b"]})'`, "input", ""},
	{"inquirer checkboxes", pipes, inquirer + `p.checkbox({message: "Pick some", choices: ["a", "b"]})'`, "input", ""},
	{"inquirer confirm", pipes, inquirer + `p.confirm({message: "Install"})'`, "confirm", ""},
	{"create-vite", pipes, `$MENUS/.bin/create-vite`, "input", ""},
	{"vitest watches", pipes, `$MENUS/.bin/vitest --globals --watch`, "input", ""},
	{"fzf", pipes, `seq 3 | fzf`, "fullscreen", ""},
	{"dialog", pipes, `dialog --defaultno --yesno Sure 6 30`, "fullscreen", ""},
}

var spinnerStates = []state{
	{"ora", pipes, ora + `p.default("Resolving packages:").start(); setTimeout(() => {}, 3e5)` + esm, "packages", ""},
	{"ora, pty", pty, ora + `p.default("Resolving packages:").start()` + esm, "packages", ""},
	{"clack spinner", pipes, clack + `p.spinner().start("Resolving packages:")` + esm, "packages", ""},
	{"clack spinner, pty", pty, clack + `p.spinner().start("Ready to go?")` + esm, "Ready", ""},
	{"dev server", pipes, `node -e '` + nodeServer + `; process.stdin.resume()'`, "ready", ""},
	{"python server", pipes, `python3 -m http.server -b 127.0.0.1 0`, "Serving", ""},
}
