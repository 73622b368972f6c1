package prompts

import (
	"strings"
	"testing"
)

func TestKey(t *testing.T) {
	for name, want := range map[string]string{
		"a": "a", "Q": "Q", "é": "é", "-": "-", "+": "+", "^": "^", "S-a": "A",
		"Enter": "\r", "enter": "\r", "Tab": "\t", "Escape": "\x1b", "Space": " ", "BSpace": "\x7f",
		"C-c": "\x03", "C-C": "\x03", "^C": "\x03", "Ctrl+D": "\x04", "C-Space": "\x00", `C-\`: "\x1c", "C--": "\x1f", "C-?": "\x7f",
		"M-x": "\x1bx", "M-Enter": "\x1b\r", "C-M-a": "\x1b\x01",
		"Up": "\x1b[A", "Home": "\x1b[H", "C-Left": "\x1b[1;5D", "M-S-Up": "\x1b[1;4A", "BTab": "\x1b[Z", "S-Tab": "\x1b[Z",
		"F1": "\x1bOP", "S-F1": "\x1b[1;2P", "F5": "\x1b[15~", "F12": "\x1b[24~", "NPage": "\x1b[6~", "C-Delete": "\x1b[3;5~",
	} {
		if got, err := Key(name, false); got != want || err != nil {
			t.Errorf("Key(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestApplicationModeChangesOnlyPlainCursorKeys(t *testing.T) {
	for name, want := range map[string]string{"Up": "\x1bOA", "End": "\x1bOF", "C-Up": "\x1b[1;5A", "PageUp": "\x1b[5~"} {
		if got, _ := Key(name, true); got != want {
			t.Errorf("Key(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestUnknownKeyIsNamedWithTheChoices(t *testing.T) {
	for _, name := range []string{"", "hello", "F13", "C-", "C-é", "X-a", ":wq"} {
		if _, err := Key(name, false); err == nil || !strings.Contains(err.Error(), `"`+name+`"`) || !strings.Contains(err.Error(), "Escape") {
			t.Errorf("Key(%q): %v", name, err)
		}
	}
}

func FuzzKey(f *testing.F) {
	for _, name := range []string{"C-c", "M-S-F5", "^[", "C--", "\xff", "ctrl+alt+delete"} {
		f.Add(name, false)
	}
	f.Fuzz(func(t *testing.T, name string, appCursor bool) {
		if sequence, err := Key(name, appCursor); (err == nil) == (sequence == "") || len(sequence) > 8 {
			t.Errorf("Key(%q) = %q, %v", name, sequence, err)
		}
	})
}
