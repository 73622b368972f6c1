package shellcmd

import (
	"strings"
	"testing"
)

// The end-to-end tests compare whole corpora with the real shells. These are the
// cases that depend on what is known, or that must not be run.
func TestWhatOnlyZshHas(t *testing.T) {
	known := Known{Variables: map[string]bool{"list": true, "status": false, "t": false}, IsCommand: func(name string) bool { return name == "where" }}
	for command, want := range map[string]bool{
		"rm -f $commands": false, "ls ${options:--l}": false, `ls "${options[@]}"`: false, "echo ${match:-none}": false,
		"echo $commands[ls]": true, "echo ${options[nomatch]}": true, "echo ${(k)functions}": true,
		"echo $list[1]": true, "echo $other[1]": false, "echo $status": false, "echo ${f:t}": false, "echo ${f:h}": true,
		"where is": false, "whence is": true, "source ~/.zshrc && go": true, "source ~/.zshrc.bak": false,
		"rm -rf $path/*": false, "rm -rf app/(s)": false, "rm -rf app/(auth)/x": false, "rm -rf app/*(/)": true,
		"print hi; echo ${PIPESTATUS[0]}": false, "echo $((RANDOM % 3)) $#": false, `grep "end$+x" f`: false,
		"a=(x); [ $a ] || print none; echo ${a[0]}": false, "print ${s,,}": false, "setopt ksharrays; print ${a[0]}": true,
		"for f in *; do\n  echo $f\n": false, "echo 'for f (a) x'; fi": false, "\xff; print a": true,
	} {
		if got := Read(command, known).Zsh; got != want {
			t.Errorf("%q: Zsh is %v", command, got)
		}
	}
}

func TestTheShapeOfACommand(t *testing.T) {
	for command, want := range map[string]string{
		`A=1 make -j4 "$T" 'a|b'`:        "lone bare",
		"nvm use 20 && node 'a b' ~/x":   "bare plain:nvm,node",
		"f *.go; g":                      "bare",
		`f 'a\n'; g`:                     "bare",
		"f; printf x":                    "bare",
		"make > log":                     "bare",
		"make $(nproc)":                  "bare",
		"a | b":                          "",
		"if x; then cd y; fi":            "",
		"$go somewhere":                  "",
		"set -eux; a 1*":                 "sees bare",
		"set -x; /usr/bin/pkill -f serv": "bare",
		"echo 'half":                     "sees",
	} {
		r := Read(command, Known{})
		var got []string
		for _, trait := range []struct {
			name string
			has  bool
		}{{"lone", r.Lone}, {"sees", r.SeesEval}, {"bare", r.Bare}, {"plain:" + strings.Join(r.PlainCalls, ","), r.PlainCalls != nil}} {
			if trait.has {
				got = append(got, trait.name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
