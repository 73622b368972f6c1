package tasks

import (
	"strings"

	"cuemux/panes/runner"
	"cuemux/store"
)

// adoptUnlisted watches the live tasks that a full disk has left without a record,
// so that they can be listed, polled and ended. It returns those whose id starts so.
func (ts *Tasks) adoptUnlisted(prefix string) (found []*Task) {
	for id, socket := range ts.config.Home.Unlisted() {
		if !strings.HasPrefix(id, prefix) {
			continue
		}
		t := ts.known(id)
		if t == nil {
			record, err := runner.Client{Socket: socket, Task: id}.Record(ts.life)
			if err != nil {
				continue
			}
			t = newTask(ts, store.Task{Home: ts.config.Home, ID: id}, record)
			_, _ = t.Status(ts.life, noWait) // so that a list shows its state
			t = t.Watch()
		}
		found = append(found, t)
	}
	return found
}
