package selftest

// needChoiceOf skips the check unless cuemux is free to choose these shells.
func (t *trial) needChoiceOf(dialects ...string) {
	if t.onlyShell != "" {
		t.skip("CUEMUX_SHELL gives every command to " + t.onlyShell)
	}
	for _, dialect := range dialects {
		if findShell(dialect) == "" {
			t.skip(dialect + " is not installed")
		}
	}
}

// checkBashMeaning tries ** and a commit's message apart, since with macOS's bash 3.2 those go to zsh.
func checkBashMeaning(t *trial) {
	t.needChoiceOf("bash")
	const differs = `words='a b'; set -- $words; list=(x y); echo "$# ${list[0]}" no*match`
	t.endsWith("0", "2 x no*match\n", t.run(differs))
	if findShell("bash").HasGlobstar() || findShell("zsh") != "" {
		t.endsWith("0", "2 x no*match deep/a/b/leaf\n", t.run("mkdir -p deep/a/b; : >deep/a/b/leaf; "+differs+" deep/**/leaf"))
		t.endsWith("0", "it's done\n", t.run("echo \"$(cat <<'EOF'\nit's done\nEOF\n)\""))
	}
}

func checkZshCode(t *trial) {
	t.needChoiceOf("zsh")
	t.endsWith("0", "b b,a\n", t.run(`list=(b a); print -r -- $list[1] ${(j:,:)list}`))
}

func checkBashHook(t *trial) {
	t.needChoiceOf("bash")
	task := t.run("(exit 3) | (exit 0)")
	t.require(task.Fields["pipestatus"] == "3,0", "pipestatus=3,0")

	inSession := args{"session": "bash", "shell": "bash"}
	const define = `greet() { echo "hello $1"; }; alias again=greet; list=(a 'b c'); export ODD=$'one\ntwo\001'; trap 'echo bye' EXIT; exit 4`
	t.endsWith("4", "bye", t.run(define, inSession))
	t.endsWith("0", "hello b c\nhello 8\n", t.run(`greet "${list[1]}"; again ${#ODD}`, inSession))
}

func checkBothShells(t *trial) {
	t.needChoiceOf("bash", "zsh")
	inBash, inZsh := args{"session": "both", "shell": "bash"}, args{"session": "both", "shell": "zsh"}
	t.endsWith("0", "", t.run(`upper() { export SAID=${(U)1}; }`, inZsh))
	t.endsWith("0", "A B\n", t.run(`first() { local list=("$@"); echo "${list[0]}"; }; upper 'a b'; echo "$SAID"`, inBash))
	t.endsWith("0", "A B\n", t.run(`first "$SAID" other`, inZsh))
}

// checkFilter tries the relay that cuemux puts before a pipeline's last stage. It
// relies on what poll says of a pipe, in which macOS differs from Linux.
func checkFilter(t *trial) {
	t.endsWith("0", "999\n1000\n", t.run("seq 1000 | tail -n 2"))
	t.endsWith("0", "y\n", t.run("yes | head -n 1"))
}
