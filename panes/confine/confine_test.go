package confine

import (
	"os"
	"regexp"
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
	plan.Show = []string{"/state/notes", "/p/notes"}
	want := []mount{
		{path: "/both", access: writable, holdsOthers: true}, {path: "/both", access: hidden},
		{path: "/p", access: writable, holdsOthers: true}, {path: "/p/.git", access: writable, holdsOthers: true, pins: true}, {path: "/p/.git/hooks", access: readOnly},
		{path: "/state", access: hidden, holdsOthers: true}, {path: "/state/notes", access: shown}, {path: "/state/run/scratch", access: writable},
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

// A rule that names an operation beats a later one with a wildcard, so what is
// denied by name must be allowed again by name.
func TestTheSeatbeltProfileReopensAFolderInAHiddenOne(t *testing.T) {
	state := resolved(t.TempDir())
	args := seatbeltArguments(Plan{Hide: []string{state}, Write: []string{state + "/hook"}}, "")
	rest := args[len(args)-1]
	for _, rule := range []string{
		"user-preference-write", `(deny network-outbound (remote ip "*:*")`, `(allow network-outbound (remote ip "localhost:*"))`,
		`(deny file-read-data file-write* (subpath (param "P0")))`, `(allow file-read-data file-write* (subpath (param "P1")))`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, rule); !found {
			t.Fatalf("%s is missing or out of order in:\n%s", rule, args[len(args)-1])
		}
	}
}

func TestTheSeatbeltProfileHidesFilesThatAppearLater(t *testing.T) {
	args := seatbeltArguments(Plan{HideNew: map[string][]string{"/a+b (1)": {".env*", "key[0-9].pe?", "x[^a]", "!.env.example"}}}, "")
	hidden, excepted := regexp.MustCompilePOSIX(strings.TrimPrefix(args[1], "H0=")), regexp.MustCompilePOSIX(strings.TrimPrefix(args[3], "E0="))
	for path, want := range map[string]bool{
		".env": true, ".env.local": true, ".envs/prod": true, "key1.pem": true, "xb": true,
		".env.example": false, "xenv": false, "keyA.pem": false, "xa": false, "sub/.env": false, "": false,
	} {
		if path = "/a+b (1)/" + path; (hidden.MatchString(path) && !excepted.MatchString(path)) != want {
			t.Errorf("%s: hidden should be %t by %q", path, want, args[:4])
		}
	}
}

func TestAPlaceholderStaysUntilItsLastSandboxEnds(t *testing.T) {
	dir := resolved(t.TempDir())
	if err := os.Mkdir(dir+"/theirs", 0o700); err != nil {
		t.Fatal(err)
	}
	plan := Plan{Write: []string{dir}, Reserved: []string{dir + "/missing", dir + "/theirs"}}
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
