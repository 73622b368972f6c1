package shell

import "testing"

// The declarations are as Apple's bash 3.2.57 prints them.
func TestAnOldBashsDeclarationsReadLikeANewOnes(t *testing.T) {
	const printed = "declare -- text=\"a\x01\x01b\x01\x7f\"\ndeclare -a list='([0]=\"a\nb\" [1]=\"it'\\''s\")'\n"
	state := parseDump("declarations of bash 3\x00" + printed + "\x00folder\x00/\x00")
	for name, want := range map[string]string{
		"text": "unset text; typeset text=\"a\x01b\x7f\"",
		"list": "unset list; typeset -a list=(\"a\nb\" \"it's\")",
	} {
		if got := translate(name, state["variable "+name]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
