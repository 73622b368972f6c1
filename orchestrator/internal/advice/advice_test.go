package advice

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestEachFaceWordsTheStep(t *testing.T) {
	model := WithFace(t.Context(), Face{Poll: "zsh_poll", Press: "tabs_send_keystroke"})
	person := WithFace(t.Context(), Face{Poll: "`cuemux logs`", OptionPrefix: "--"})
	ended := Errorf("task zsh_poll%%s has ended: %w", io.EOF).Next("%s gives its output", Poll)
	for _, c := range []struct {
		err           error
		model, person string
	}{
		{io.EOF, "EOF", "EOF"},
		{fmt.Errorf("%w, so nothing was sent", ended),
			"task zsh_poll%s has ended: EOF, so nothing was sent; zsh_poll gives its output",
			"task zsh_poll%s has ended: EOF, so nothing was sent; `cuemux logs` gives its output"},
		{Errorf("it asks").Next("answer with %s", Press).Next("answer in the tab, or give %s", Option("force")),
			"it asks; answer with tabs_send_keystroke", "it asks; answer in the tab, or give --force"},
		{Errorf("%w", Errorf("busy").Next("wait")).Next("use %s", Press), "busy; use tabs_send_keystroke", "busy; wait"},
	} {
		if got := Text(model, c.err); got != c.model {
			t.Errorf("a model gets %q, want %q", got, c.model)
		}
		if got := Text(person, c.err); got != c.person {
			t.Errorf("a person gets %q, want %q", got, c.person)
		}
	}
	if !errors.Is(ended, io.EOF) {
		t.Error("the cause cannot be unwrapped")
	}
	if got := Note(person, "it asks", "answer with %s", Press); got != "it asks" {
		t.Errorf("a step that the face lacks gave %q", got)
	}
}
