package shell

import (
	"maps"
	"strings"
	"testing"

	"cuemux/store"
)

// A dump that is cut short anywhere is refused, so that a shell killed while it
// wrote cannot make a session forget the rest.
func FuzzDumpCutShort(f *testing.F) {
	f.Add("A", "unset A; typeset A=1\n", "/src", uint(9))
	f.Add("folder", "folder", "", uint(30))
	f.Add("x y", "it's \xff", "/a\nb", uint(1000))
	f.Fuzz(func(t *testing.T, name, definition, folder string, cut uint) {
		noNUL := strings.NewReplacer("\x00", "").Replace
		name, definition, folder = noNUL(name), noNUL(definition), noNUL(folder)
		if isShellsOwn(name) {
			return
		}
		dump := strings.Join([]string{"function " + name, definition, "export " + name, definition, "folder", folder, ""}, "\x00")
		want := map[string]string{"function " + name: definition, "variable " + name: "export " + name + "=" + Quote(definition), "folder": folder}
		if got := parseDump(dump); !maps.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := parseDump(dump[:cut%uint(len(dump))]); got != nil {
			t.Errorf("half a dump gave %q", got)
		}
	})
}

// Whatever the dumps hold, the changes are exactly what differs between them.
func FuzzDumpChanges(f *testing.F) {
	f.Add("variable A\x001\x00alias l\x00ls\x00folder\x00/\x00", "variable A\x002\x00folder\x00/tmp\x00")
	f.Add("folder\x00\x00", "\x00\x00folder\x00x\x00rest")
	f.Fuzz(func(t *testing.T, first, second string) {
		before, after := parseDump(first), parseDump(second)
		if before == nil || after == nil {
			return
		}
		changes, either := diff(store.Origin{Shell: "zsh"}, before, after), maps.Clone(before)
		maps.Copy(either, after)
		for key := range either {
			old, had := before[key]
			now, has := after[key]
			if change, changed := changes.Definitions[key]; changed != (key != "folder" && (had != has || old != now)) || changed && has && string(change) != now {
				t.Errorf("%q went from %q to %q, and the change is %q", key, old, now, change)
			}
		}
		if changes.Dir != after["folder"] {
			t.Errorf("the folder is %q", changes.Dir)
		}
	})
}
