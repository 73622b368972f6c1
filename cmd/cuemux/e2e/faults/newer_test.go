package faults

import (
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// Package checkpoint has the same test for its index and its journal.
func TestEveryStoredFileHasAVersionAndANewerOneIsKept(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	storeProject(t, box)
	ids := box.Serve().Tasks(rig.Args{"all": true})
	powerCut(t, box)
	newer := map[string]string{}
	for path := range rig.Files(box.State) {
		data, _ := os.ReadFile(path)
		if text := string(data); strings.HasPrefix(text, "{") && !strings.HasPrefix(strings.ToLower(text), `{"version":1,`) {
			t.Errorf("%s has no version: %.60s", path, text)
		} else if strings.HasPrefix(text, "{") {
			newer[path] = strings.ReplaceAll(text, `ersion":1,`, `ersion":999,`)
		}
	}
	for path, text := range newer {
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}

	c := box.Serve()
	for id := range ids {
		mentions(t, c.Fails("zsh_undo", rig.Args{"task_id": id}), "newer cuemux")
	}
	mentions(t, c.Fails("zsh", rig.Args{"command": "true", "session": "both"}), "newer cuemux")
	mentions(t, c.Fails("tabs_spawn", rig.Args{"command": "/bin/sh -i", "label": "feature"}), "newer cuemux")
	c.Try("tabs_close", rig.Args{"target": "feature"})
	check(t, c.Zsh("touch more"), "COMPLETED 0", "")
	sh(t, box, "PATH="+box.Bin+`; cuemux uninstall claude || :; cuemux install claude || :`)
	for path, text := range newer {
		// The lists only point to tasks.
		if kept, _ := os.ReadFile(path); string(kept) != text && !strings.Contains(path, "/latest/") && !strings.Contains(path, "/unread/") {
			t.Errorf("%s is now %.100q", path, kept)
		}
	}
}
