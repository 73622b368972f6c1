package shellcmd

import (
	"strings"
	"testing"
)

var stdinCases = map[string]bool{
	"rg needle":                               true,
	"/usr/bin/rg -n needle | head":            true,
	`\rg needle`:                              true,
	"cd src && ag needle":                     true,
	"false || ack needle":                     true,
	"LC_ALL=C env -u X A=1 time -p ugrep x":   true,
	"timeout -s KILL 5s nice -n 3 rg x":       true,
	"time rg x":                               true,
	"for w in a b; do rg $w; done":            true,
	"if rg -q x; then echo y; fi":             true,
	`echo "$(rg -l x)"`:                       true,
	"files=`rg -l x`":                         true,
	"wc -l $(rg -l x) </dev/null":             true,
	"while read f; do :; done < <(rg -l x)":   true,
	"(rg x) 2>&1 | cat":                       true,
	"rg x 3<file":                             true,
	"bash -lc 'rg x'":                         true,
	"eval 'rg x'":                             true,
	"rg -- -":                                 true,
	"rg -e -":                                 true,
	"ast-grep -p 'f($A)'":                     true,
	"for w (a b) { rg $w }":                   true,
	"foreach w (a b)\nfalse || rg $w\nend":    true,
	"echo hi":                                 false,
	"echo rg":                                 false,
	"cargo build # rg x":                      false,
	"command -v rg":                           false,
	"cat f | rg x":                            false,
	"cat f |& rg x | rg y":                    false,
	"ls | while read f; do rg x; done":        false,
	"ls | xargs rg x":                         false,
	"rg x <f":                                 false,
	"rg x <<<text":                            false,
	"{ rg x; } 0<f":                           false,
	"ls > >(rg x)":                            false,
	"rg x -":                                  false,
	"rg -e x -":                               false,
	"rg -f - src":                             false,
	"rg x /dev/stdin":                         false,
	"cat <<E\nrg x\nE":                        false,
	"ssh host rg x":                           false,
	"foreach w (a b)\ncat $w |\n rg x\nend }": false,
}

func TestSearchesStdin(t *testing.T) {
	t.Parallel()
	for command, want := range stdinCases {
		if got := SearchesStdin(command); got != want {
			t.Errorf("SearchesStdin(%q) = %v", command, got)
		}
	}
}

func TestSearchesStdinPastTheParsersLimit(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("echo 'some text'\n", parseLimit)
	if !SearchesStdin(filler+"rg x") || SearchesStdin(filler+"ls | rg x") {
		t.Error("the end of a long command was misread")
	}
}
