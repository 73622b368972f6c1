package sandbox

import (
	"reflect"
	"testing"
)

func TestCodexsStateIsReadAsStrictlyAsItMayBe(t *testing.T) {
	managed := func(entries string) string {
		return `{"permissionProfile": {"type": "managed", "network": "restricted", "file_system": {"type": "restricted", "entries": [
{"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"}` + entries + `]}}}`
	}
	workspace := managed(`, {"path": {"type": "path", "path": "/p"}, "access": "write"}, {"path": {"type": "path", "path": "file:///p/.git"}, "access": "read"},
{"path": {"type": "glob_pattern", "pattern": "/p/**/.env"}, "access": "deny"}`)
	for text, want := range map[string]Limits{
		managed(""):         {Frozen: true},
		`{"unheard": "of"}`: {Frozen: true},
		workspace:           {Write: []string{"/p"}, ReadOnly: []string{"/p/.git"}, Hide: []string{"/p/**/.env"}},
	} {
		if state := CodexState(text); state.IsOff() || !reflect.DeepEqual(state.Limits("/p"), want) {
			t.Errorf("%s gives %+v", text, state.Limits("/p"))
		}
	}
	if !CodexState(`{"permissionProfile": {"type": "disabled"}}`).IsOff() {
		t.Error("full access is taken for a sandbox")
	}
	if got := CodexState(managed("")).withWritable("/hook").Limits("/p"); !reflect.DeepEqual(got, Limits{Write: []string{"/hook"}, Frozen: true}) {
		t.Errorf("with the hook's folder: %+v", got)
	}
}
