package dashboard

import (
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/creack/pty"
)

func TestAnOldSizeThatComesLastIsNotBelieved(t *testing.T) {
	master, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer master.Close()
	defer terminal.Close()
	if err := pty.Setsize(master, &pty.Winsize{Cols: 160, Rows: 40}); err != nil {
		t.Fatal(err)
	}
	for _, msg := range []tea.Msg{remeasure{}, tea.WindowSizeMsg{Width: 120, Height: 30}} {
		if got := sizedNow(terminal)(nil, msg); got != (tea.WindowSizeMsg{Width: 160, Height: 40}) {
			t.Errorf("%#v became %#v", msg, got)
		}
	}
}
