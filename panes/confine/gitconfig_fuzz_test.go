package confine

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// git itself must find nothing but upstreams and submodules' places in a change that passes.
func FuzzHarmlessConfig(f *testing.F) {
	const before = "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = a\n[branch \"main\"]\n\tmerge = b\n[alias]\n\tx = \"c \\\nd\"\n"
	f.Add("[branch \"e\"]\n\tremote = origin\n\tdescription = \"f\"\n", uint8(len(before)))
	f.Add("[submodule \"g\"]\n\turl = h\n[core]\n", uint8(7))
	allowed := regexp.MustCompile(`^(branch\.(.*\.)?(merge|rebase|description|remote|pushremote|vscode-merge-base|gh-merge-base|github-pr-[a-z-]+)|submodule\.(.*\.)?(url|active))\n`)
	settings := func(text string) ([]string, error) {
		git := exec.Command("git", "config", "-z", "--file", "-", "--list")
		git.Stdin, git.Dir, git.Env = strings.NewReader(text), "/", []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, err := git.Output()
		return slices.DeleteFunc(strings.Split(string(out), "\x00"), allowed.MatchString), err
	}
	want, _ := settings(before)
	f.Fuzz(func(t *testing.T, added string, at uint8) {
		cut := min(int(at), len(before))
		if after := before[:cut] + added + before[cut:]; isHarmless(before, after) {
			if got, err := settings(after); err == nil && !slices.Equal(got, want) {
				t.Errorf("%q passes, and sets %q", after, got)
			}
		}
	})
}
