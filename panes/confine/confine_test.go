package confine

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheDeeperPathDecides(t *testing.T) {
	plan := Plan{
		Write:    []string{"/p", "/p/already", "/state/run/scratch", "/both"},
		ReadOnly: []string{"/p/.git/hooks", "/etc/passwd", "/state/config", "/p-other/x"},
		Hide:     []string{"/state", "/both"},
	}
	want := []mount{
		{"/both", writable}, {"/both", hidden},
		{"/p", writable}, {"/p/.git", writable}, {"/p/.git/hooks", readOnly},
		{"/state", hidden}, {"/state/run/scratch", writable},
	}
	if got := mountsOf(plan, func(path string) string { return path }); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

// No Mac has run this profile; the test holds what can be known from its text.
func TestPathsNeverEnterTheSeatbeltProfile(t *testing.T) {
	project := resolved(t.TempDir()) + `/a") (allow default) ("`
	args := seatbeltArguments(Plan{Write: []string{project}, Reserved: []string{project + "/.claude"}}, "")
	profile := args[len(args)-1]
	if want := []string{"-D", "P0=" + project, "-D", "P1=" + project + "/.claude", "-p"}; !slices.Equal(args[:len(args)-1], want) {
		t.Errorf("got %q", args)
	}
	allowsProject, deniesSettings := strings.Index(profile, `(subpath (param "P0"))`), strings.Index(profile, `(deny file-write* (subpath (param "P1")))`)
	if allowsProject < 0 || deniesSettings < allowsProject || strings.Count(profile, "(allow default)") != 1 || !strings.Contains(profile, "(deny network-outbound") {
		t.Error(profile)
	}
}

func TestAPlaceholderStaysUntilItsLastSandboxEnds(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(dir+"/theirs", 0o700); err != nil {
		t.Fatal(err)
	}
	plan := Plan{Reserved: []string{dir + "/missing", dir + "/theirs"}}
	sandboxes := []*Sandbox{{plan: plan}, {plan: plan}}
	for _, s := range sandboxes {
		if err := s.reserve(); err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range sandboxes {
		if !isFolder(dir + "/missing") {
			t.Error("the placeholder went while a sandbox ran")
		}
		s.release()
	}
	if isFolder(dir+"/missing") || !isFolder(dir+"/theirs") {
		t.Error("the placeholder stayed, or the person's empty folder went")
	}
}
