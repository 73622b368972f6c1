package clients

import (
	"slices"
	"strings"
	"testing"
)

// A rule holds whatever stands before it, unless that leaves a text open or takes its name.
func FuzzStarlark(f *testing.F) {
	f.Add("def f(a: str) -> None:\n  prefix_rule([f'{a}', ['b', 'c']], 'prompt'")
	f.Add("for i in range(9999):\n  for j in range(9999): pass")
	f.Add("prefix_rule(range(1 << 60))")
	f.Fuzz(func(t *testing.T, before string) {
		found := false
		failures := runStarlark("rules", before+"\n\nprefix_rule(['last'], 'forbidden')\n", func(pattern [][]string, _ string) error {
			found = found || len(pattern) == 1 && slices.Equal(pattern[0], []string{"last"})
			return nil
		})
		if !found && !strings.Contains(strings.ReplaceAll(before, "prefix_rule(", ""), "prefix_rule") && !strings.Contains(before, "def prefix_rule") {
			t.Errorf("the last rule is lost: %v", failures)
		}
	})
}
