package kinds

import "testing"

func TestOnlyAKnownProgramGetsEditingKeys(t *testing.T) {
	set := NewSet(`{"mine": "^mine: "}`)
	for _, c := range []struct {
		program, screen string
		known           bool
	}{
		{"python3", ">>> ", true}, {"bash", "$ ", true}, {"ssh box", "me@box:~$ ", true},
		{"game", "> ", false}, {"ollama run", ">>> ", false}, {"python3 game.py", ">>> ", false},
		{"ssh box", "game> ", false}, {"game", "mine: ", false},
	} {
		sight := editing(c.program, c.screen)
		prompt := set.Recognise(sight, nil)
		typings := prompt.TypingsOf(prompt.Plan("north", "", sight).Inputs[0], sight)
		if isBare := len(typings) == 1 && typings[0].Keys == "north" && typings[0].Erase+typings[0].Abandon == ""; isBare == c.known {
			t.Errorf("%s at %q gets %+v", c.program, c.screen, typings)
		}
	}
}

func TestAPrefixBelongsToThePromptIfItIsAlwaysThere(t *testing.T) {
	for screen, want := range map[string]string{
		"(ins)>>> ":                        "(ins)>>> ",
		"+>>> 6*7\n42\n+>>> ":              "+>>> ",
		"+>>> f()\nout+>>> ":               "+>>> ",
		">>> f()\nout>>> f()\nout>>> ":     ">>> ",
		"+>>> f()\n>>> g()\n1+>>> ":        ">>> ",
		"no prompt has come before it>>> ": ">>> ",
	} {
		if got := NewSet("").Recognise(editing("python3", screen), nil).Text; got != want {
			t.Errorf("%q: got %q, want %q", screen, got, want)
		}
	}
}
