package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/environ"
)

// environment holds NAME=value entries.
type environment []string

func (env environment) index(name string) int {
	return slices.IndexFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, name) && strings.HasPrefix(entry[len(name):], "=")
	})
}

func (env environment) get(name string) string {
	return environ.Lookup(env, name)
}

func (env *environment) set(name, value string) {
	if i := env.index(name); i >= 0 {
		(*env)[i] = name + "=" + value
	} else {
		*env = append(*env, name+"="+value)
	}
}

func (env *environment) unset(names []string) {
	*env = slices.DeleteFunc(*env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// goSettings returns a function that answers as `go env NAME` would. It reads
// Go's two files itself: the go on the command's PATH must not run unconfined.
func (env environment) goSettings() func(name string) string {
	userConfig, _ := os.UserConfigDir()
	root := env.get("GOROOT")
	for _, dir := range filepath.SplitList(env.get("PATH")) {
		if root != "" {
			break
		}
		if _, err := os.Stat(dir + "/go"); err == nil {
			root = filepath.Dir(filepath.Dir(realPath(dir + "/go")))
		}
	}
	files := environment(strings.Split(readSmall(cmp.Or(env.get("GOENV"), userConfig+"/go/env"))+"\n"+readSmall(root+"/go.env"), "\n"))
	return func(name string) string { return cmp.Or(env.get(name), files.get(name)) }
}
