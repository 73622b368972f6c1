package shellcmd

import "testing"

func TestFinalFilter(t *testing.T) {
	for text, want := range map[string]string{
		"make 2>&1 | tail -5":                           "tail -5",
		"cd é && make |& LC_ALL=C grep 'a|b' | head -3": "LC_ALL=C grep 'a|b'",
		"a | grep x | sort | head 2>/dev/null; echo $?": "head 2>/dev/null",
		"cat <<END | tail -1 # last\nx\nEND":            "tail -1",
		"a | head -c 9 >file":                           "",
		"a | tail &":                                    "",
		"x=$(a | head)":                                 "",
		"for f in *; do a | head; done":                 "",
		"set -ex; a | tail":                             "",
		"ps aux | grep sh":                              "",
		"tail -5 log | wc":                              "",
		"echo 'a | tail'":                               "",
	} {
		if f, _ := FinalFilter(text); text[f.From:f.To] != want {
			t.Errorf("%s: got %q, want %q", text, text[f.From:f.To], want)
		}
	}
}
