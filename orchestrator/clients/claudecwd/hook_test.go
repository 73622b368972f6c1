package claudecwd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"cuemux/store"
)

// Whatever a hook is told, or is in the transcript, an agent is in an absolute folder,
// and the notes stay in their own.
func FuzzHookInput(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","tool_name":"mcp__cuemux__zsh","tool_use_id":"../a","session_id":"s","agent_id":"b","cwd":"/c/d"}`)
	f.Add(`{"hook_event_name":"CwdChanged","session_id":"../s","cwd":"e"}`)
	f.Add(`{"type":"assistant","cwd":"/f","tool_use_id":"x","message":{"id":"x"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var in HookInput
		_ = json.Unmarshal([]byte(text), &in)
		dir := t.TempDir()
		home := store.Home(dir + "/state")
		if err := Note(home, in); err != nil {
			t.Fatal(err)
		}
		notes, _ := filepath.Glob(dir + "/*/*")
		if len(notes) > 1 || len(notes) == 1 && notes[0] != home.Path("folders") {
			t.Errorf("it wrote %q", notes)
		}
		if place := NewTracker(home, dir).Locate(Call{ID: in.Call, Project: "/project"}); !filepath.IsAbs(place.Dir) || !filepath.IsAbs(place.Root) {
			t.Errorf("the agent is in %q of %q", place.Dir, place.Root)
		}
		_ = os.WriteFile(dir+"/transcript", []byte(text+"\n"+`{"type":"assistant","cwd":"/a","message":{"id":"call"}}`), 0o600)
		if _, found := findCall(dir+"/transcript", "call"); !found {
			t.Error("a line of the transcript hid the next")
		}
	})
}
