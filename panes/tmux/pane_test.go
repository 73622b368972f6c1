package tmux

import (
	"strings"
	"testing"
)

// A row keeps any name, title and folder, and one cut short is an error.
func FuzzPaneRow(f *testing.F) {
	f.Add("zsh", "task 3fa9c2d1, ended", "/src", "80", uint(0))
	f.Add("a\nb-:-c", "task ", "\n|#{pid}|\n", "-1", uint(40))
	f.Add("", "\xff", "|", "99999999999999999999", uint(7))
	f.Fuzz(func(t *testing.T, name, title, path, rest string, cut uint) {
		values := map[string]string{"pane_id": "%7", "window_name": name, "pane_title": title, "pane_current_path": path, "@cuemux_role": string(Runner)}
		var row string
		for _, f := range new(Pane).fields() {
			value, given := values[f.variable]
			if !given {
				value = rest
			}
			row += value + separator
		}
		pane, after, err := cutPane(row + "\n" + row)
		if err != nil || after != row || pane.ID != "%7" || pane.WindowName != name || pane.Title != title || pane.Path != path {
			t.Errorf("got %+v, %v", pane, err)
		}
		if id, _ := pane.Task(); !strings.Contains(title, id) {
			t.Errorf("the task of %q is %q", title, id)
		}
		if pane, _, err := cutPane(row[:cut%uint(len(row))]); err == nil {
			t.Errorf("half a row gave %+v", pane)
		}
	})
}

func FuzzServerFacts(f *testing.F) {
	for _, seed := range []string{"/tmp/tmux-1000/default", "/a,b,", "3.2a", "next-3.7", "3.", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if socket, pid := parseTMUX(text + ",41,0"); socket != text || pid != 41 {
			t.Errorf("got %q and %d", socket, pid)
		}
		if socket, _ := parseTMUX(text); !strings.HasPrefix(text, socket) {
			t.Errorf("%q has the socket %q", text, socket)
		}
		if tooOld("3.2"+text) || !tooOld("3.1c"+text) {
			t.Errorf("the suffix %q changes the verdict", text)
		}
	})
}
