package commands

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

// Some models fill in every argument.
func TestAnEmptyTextIsAnEmptyList(t *testing.T) {
	t.Parallel()
	c := rig.New(t).Serve()
	for _, empty := range []string{"", "[]"} {
		asks := c.Zsh(`read -p "Name: " name; touch "$name"`, rig.Args{"env": empty})
		c.Text("zsh_send", rig.Args{"task_id": asks.ID, "input": "made", "keys": empty, "wait": 0})
		contains(t, c.Poll(asks.ID, rig.Args{"task_ids": empty}).State, "COMPLETED")
		contains(t, c.Text("zsh_undo", rig.Args{"task_id": asks.ID, "paths": empty}), "removed made")
	}
}
