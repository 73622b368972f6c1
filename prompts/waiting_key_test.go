package prompts

import "testing"

func TestAKeyIsTheWholeAnswerOnlyIfTheProgramMovesOn(t *testing.T) {
	const asks = "Go on? [y/N] "
	for name, c := range map[string]struct {
		reaction Reaction
		movedOn  bool
	}{
		"echoed":                  {Reaction{"y", "y", asks, asks + "y", false}, false},
		"not echoed":              {Reaction{"y", "y", asks, asks, false}, false},
		"in place of a default":   {Reaction{"shop", "s", "? Name: (demo) ", "? Name: s", false}, false},
		"above a list of matches": {Reaction{"apple", "a", "? Fruit ", "? Fruit a", true}, false},
		"a wizard's matches":      {Reaction{"apple", "a", "", "", true}, false},
		"a wizard's next step":    {Reaction{"yes", "y", "", "", true}, true},
		"a question on that line": {Reaction{"y", "y", asks, asks + "yDelete? [Y/n] ", false}, true},
		"the same question again": {Reaction{"y", "y", "Press any key", "Press any key", true}, true},
		"a new line":              {Reaction{"retry", "r", "[a]bort, [r]etry: ", "", true}, true},
	} {
		if got := c.reaction.MovedOn(); got != c.movedOn {
			t.Errorf("%s: moved on = %v", name, got)
		}
	}
}
