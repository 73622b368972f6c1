package install_test

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// People allow tools for good on the strength of this list.
func TestTheManualCallsSafeExactlyWhatReadOnlyOffers(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	offered := func(flags ...string) map[string]bool {
		listing, err := box.Serve(flags...).Request(t.Context(), "tools/list", nil)
		if err != nil {
			t.Fatal(err)
		}
		names := map[string]bool{}
		for _, tool := range rig.Decode[struct{ Tools []struct{ Name string } }](t, string(listing)).Tools {
			names[tool.Name] = true
		}
		return names
	}
	_, table, _ := strings.Cut(read(t, "../../../../docs/install.md"), "| Read-only tools |")
	table, _, _ = strings.Cut(table, "\n\n")
	// The first column names groups, and one is called as a tool is.
	table = strings.ReplaceAll(table, "\n| `zsh` |", "\n")
	readOnly := offered("--read-only")
	if len(readOnly) == 0 {
		t.Fatal("--read-only offers nothing")
	}
	for name := range offered() {
		if listed := strings.Contains(table, "`"+name+"`"); listed != readOnly[name] {
			t.Errorf("%s: in the manual's list: %t; offered by --read-only: %t", name, listed, readOnly[name])
		}
	}
}
