package platform

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/tmux"
)

// From 3.7 on, tmux refuses a call of more than 1,000 arguments, and every version
// one of more than 16 KB.
func TestManyPanesAreReadAtOnceAndClosedOnesLeftOut(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	var panes []string
	for i := range 3 {
		panes = append(panes, openPane(box, "sh", "-c", fmt.Sprintf("seq 100; echo pane %d; exec cat", i)))
		box.WaitForScreen(panes[i], "pane ")
	}
	asked := slices.Concat([]string{"%998"}, slices.Repeat(panes[:2], 100), []string{"%999", panes[2]})
	for _, history := range []int{0, -1} {
		screens, err := tmux.Server{Socket: box.Socket}.Screens(t.Context(), history, asked...)
		must(t, err)
		for i, pane := range panes {
			screen := screens[pane]
			if len(screens) != 3 || !strings.Contains(screen.Rows, fmt.Sprint("pane ", i)) || (strings.Fields(screen.Text)[0] == "1") != (history < 0) {
				t.Fatalf("with history %d, of %d screens: %+v", history, len(screens), screen)
			}
		}
	}
	if screens, err := (tmux.Server{Socket: box.Root + "/none"}).Screens(t.Context(), 0, panes...); err != nil || len(screens) > 0 {
		t.Errorf("without a server: %v, %v", screens, err)
	}
}
