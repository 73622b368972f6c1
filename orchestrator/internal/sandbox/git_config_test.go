package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestHooksAndIncludesAreFoundInEveryConfig(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"home/.gitconfig":    "[core]\n\thooksPath = .githooks\n[includeIf \"gitdir:~/work/\"]\n\tpath = ~/work.inc\n",
		"home/work.inc":      "[core] hooksPath = ci/hooks\n[include]\npath = .gitconfig\n",
		"repo/.git/config":   "[include]\n\tpath = ../.gitconfig\n[submodule \"lib\"]\n\tpath = ../lib\n",
		"repo/.gitconfig":    "[core]\r\n\thooksPath = \"team hooks\"\r\n",
		"repo/lib/README.md": "a folder is no config",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	hooks, included := readConfigs(root+"/home", root+"/repo/.git/config", root+"/home/.gitconfig")
	if !slices.Equal(hooks, []string{".githooks", "team hooks", "ci/hooks"}) {
		t.Errorf("the hook folders are %q", hooks)
	}
	if !slices.Equal(included, []string{root + "/repo/.gitconfig", root + "/home/work.inc"}) {
		t.Errorf("the included files are %q", included)
	}
}
