package runner

import (
	"strings"
	"testing"
)

func TestOnlyARecheckThatSucceedsLetsACommandStart(t *testing.T) {
	for script, want := range map[string]string{
		`test "$(cat)" = input`:     "",
		"echo denied; exit 1":       "denied",
		"exit 2":                    "could not be checked again",
		"exec /nowhere/cuemux 2>&-": "could not be checked again",
	} {
		check := Recheck{Command: []string{"/bin/sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Input: []byte("input")}
		if got := check.objection(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q", script, got)
		}
	}
}
