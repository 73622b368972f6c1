package iterm

import (
	"errors"
	"strings"
	"testing"
)

// The script itself is tested in cmd/cuemux/e2e/iterm. These are the failures
// that the stand-in there does not raise.
func TestErrorNumbersAreReadByWhoRaisedThem(t *testing.T) {
	for answer, want := range map[string]error{
		`{"failure":{"number":-1719,"app":"System Events"}}`:  ErrAccessibility,
		`{"failure":{"number":-25211,"app":"System Events"}}`: ErrAccessibility,
		`{"failure":{"number":-1744,"app":"iTerm2"}}`:         ErrAutomation,
		`{"failure":{"number":-609,"app":"iTerm2"}}`:          ErrNotRunning,
		`{"failure":{"number":-1712,"app":"iTerm2"}}`:         ErrNoAnswer,
	} {
		if err := parseAnswer([]byte(answer), nil); !errors.Is(err, want) {
			t.Errorf("%s: %v", answer, err)
		}
	}
	err := parseAnswer([]byte(`{"failure":{"number":-600,"message":"Application isn't running.","app":"System Events"}}`), nil)
	if err == nil || !strings.HasPrefix(err.Error(), "System Events failed with error -600 (Application isn't running);") {
		t.Error(err)
	}
}

func FuzzParseAnswer(f *testing.F) {
	for _, seed := range []string{`{"result":[{"id":"A","tty":null,"lines":["\ud83d"]}]}`, `{"failure":{"kind":"closed"}}`, `{}`, ``} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, output []byte) {
		var sessions []Session
		if err := parseAnswer(output, &sessions); err != nil && !strings.Contains(err.Error(), ";") {
			t.Errorf("%q names no remedy", err)
		}
	})
}
