package sandbox

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"cuemux/panes/confine"
)

// Codex's state gives no right that it does not name, and keeps its meaning when a folder is added.
func FuzzCodexState(f *testing.F) {
	f.Add(`{"permissionProfile":{"type":"managed","network":"enabled","file_system":{"entries":[{"access":"write","path":{"value":{"kind":"project_roots"}}},{"access":"none","path":{"path":"file:///a"}}]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		state := CodexState(text)
		limits, more := state.Limits("/project"), state.withWritable("/scratch").Limits("/project")
		names := func(word string) bool { return strings.Contains(text, word) || strings.Contains(text, `\u`) }
		if limits.Network && !names("enabled") || !limits.Frozen && !names("write") && !names("unrestricted") {
			t.Errorf("the limits are %+v", limits)
		}
		if more.Network && !limits.Network || limits.Frozen && !more.Frozen {
			t.Errorf("%+v became %+v", limits, more)
		}
	})
}

// An entry without a way out names only paths in the project.
func FuzzPatterns(f *testing.F) {
	f.Add("**/[a-b]/*.env")
	f.Add(`!a/**/**/\`)
	project := realPath(f.TempDir())
	_ = os.MkdirAll(project+"/a/b/c.env", 0o700)
	f.Fuzz(func(t *testing.T, entry string) {
		if strings.Contains(entry, "..") || strings.ContainsAny(entry, "$~") || strings.HasPrefix(strings.TrimPrefix(entry, "!"), "/") {
			t.Skip()
		}
		all, err := (&finder{home: "/nowhere", project: project}).find([]string{entry})
		if err != nil || slices.ContainsFunc(slices.Concat(all.paths, all.excepted), func(path string) bool { return !confine.Within(path, project) }) {
			t.Errorf("found %+v: %v", all, err)
		}
	})
}

// The folder from which git would run hooks is among those that are protected.
func FuzzHooksPath(f *testing.F) {
	for _, line := range []string{"\n\thooksPath = .githooks # shared", " hookspath=\"a b\"/c \r\n", "\nhooksPath = old\nhooksPath = n\\\new;x"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		git := exec.Command("git", "config", "-z", "--file", "-", "core.hooksPath")
		git.Stdin, git.Dir, git.Env = strings.NewReader("[core]"+text), "/", []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, _ := git.Output()
		if want, _, _ := strings.Cut(string(out), "\x00"); want != "" && !strings.Contains(text, "\x00") && !slices.Contains(hooksPaths("[core]"+text), want) {
			t.Errorf("git reads %q, and we %q", want, hooksPaths("[core]"+text))
		}
	})
}
