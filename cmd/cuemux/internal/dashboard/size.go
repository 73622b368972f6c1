package dashboard

import (
	"os"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"
)

// remeasure asks for the terminal's size. tea.RequestWindowSize would race with
// Bubble Tea's own handler.
type remeasure struct{}

// sizedNow returns a filter that replaces each size message with the terminal's present size.
// Bubble Tea sends sizes from several goroutines, so an old one can come last.
func sizedNow(terminal *os.File) func(tea.Model, tea.Msg) tea.Msg {
	return func(_ tea.Model, msg tea.Msg) tea.Msg {
		switch msg.(type) {
		case tea.WindowSizeMsg, remeasure:
			if width, height, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 && height > 0 {
				return tea.WindowSizeMsg{Width: width, Height: height}
			}
		}
		return msg
	}
}
