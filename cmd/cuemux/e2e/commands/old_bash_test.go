package commands

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

// The stand-in for macOS's bash 3.2 refuses globstar, and is otherwise the machine's bash.
func TestWhatAnOldBashWouldMisreadRunsInZsh(t *testing.T) {
	box := quickBox(t)
	withOnly(t, box, "zsh", "cat")
	box.Settings("[environment]\nlogin = false\n") // or the system's files would bring their PATH
	box.Write(box.Bin+"/bash", "#!/bin/sh\ncase $* in *globstar*) exit 2 ;; esac\nexec "+rig.Need(t, "bash")+` "$@"`+"\n")
	box.Write("src/sub/a.go", "")
	c := box.Serve()
	box.Write("which", "echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}\n") // In a command, those names would choose the shell.
	for command, want := range map[string]string{
		"echo \"$(cat <<'EOF'\nit's a fix (1)\nEOF\n)\"":        "it's a fix (1)\nzsh",
		"echo \"$(cat <<'EOF'\na fix\nEOF\n)\"":                 "a fix\nbash",
		"cat <<'EOF'\nit's {01..03} |& so\nEOF":                 "it's {01..03} |& so\nbash",
		"echo $(case a in a) echo y;; esac)":                    "y\nzsh",
		"declare -A m; m[a]=1; m[b]=2; echo ${m[a]}":            "1\nzsh",
		"declare -a list=(x y); echo ${list[0]} ${list[1]: -1}": "x y\nbash",
		"list=(x y); echo ${list[0]} ${list[-1]}":               "x y\nzsh",
		"word=abcd; echo ${word:1:-1}":                          "bc\nzsh",
		"echo a |& cat":                                         "a\nzsh",
		"echo a &>> /dev/null":                                  "zsh",
		"exec {fd}> /dev/null":                                  "zsh",
		"[[ -v HOME ]] && echo set":                             "set\nzsh",
		"case a in a) echo 1 ;& b) echo 2 ;; esac":              "1\n2\nzsh",
		"for i in {01..02}; do echo $i; done":                   "01\n02\nzsh",
		"echo {1..5..2}":                                        "1 3 5\nzsh",
		"echo {0..2} '{01..02}'":                                "0 1 2 {01..02}\nbash",
		`echo $'\u0041'`:                                        "A\nzsh",
		"echo **/*.go":                                          "src/sub/a.go\nzsh",
	} {
		if r := c.Zsh(command + "\n. ./which"); r.Output != want+"\n" || r.Notes != "" {
			t.Errorf("%s\n got %q %s\nwant %q", command, r.Output, r.Notes, want)
		}
	}
	contains(t, c.Zsh("word=A; echo ${word,,}").Notes, "brew install bash")
}
