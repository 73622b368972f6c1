package dashboard

import (
	tea "charm.land/bubbletea/v2"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
)

// diffScript pages `cuemux diff`. CUEMUX_PAGED makes that colour its output although it goes
// into a pipe, and is set only for less -R, since another pager may not show colours.
const diffScript = `if [ -n "$PAGER" ]; then "$0" diff "$1" 2>&1 | eval "$PAGER"; else CUEMUX_PAGED=1 "$0" diff "$1" 2>&1 | LESS= less -R; fi`

func (*feed) showChanges(r row) tea.Cmd { return runSelf(diffScript, r.id) }

func (f *feed) undo(r row) tea.Cmd {
	return func() tea.Msg {
		undone, err := ask(f, &api.Undo{OfChanges: api.OfChanges{OnTask: api.OnTask{Task: r.id}}})
		if err != nil {
			return outcome(err)
		}
		return done(display.Text(undone.Summary))
	}
}
