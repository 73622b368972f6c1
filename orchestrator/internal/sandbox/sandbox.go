// Package sandbox decides what a confined command may reach. Package confine
// enforces the plan that it makes.
//
// Nothing that a confined command can write may widen a later plan. So a
// repository is trusted only where both of git's pointers agree (git.go), and no
// sandbox program is taken from a writable folder.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"cuemux/panes/confine"
)

// Request describes a command that is to be confined.
type Request struct {
	Project, Dir string
	// Env is the command's environment.
	Env []string
	// Write and Hide are the user's lists, as they were written.
	Write, Hide []string
	Network     bool
	// State holds cuemux's own files and sockets, and Settings its settings.
	State, Settings []string
}

// ForProject returns the plan of the mode "project", and the command's
// environment with its temporary folder and caches.
func ForProject(r Request) (plan confine.Plan, env []string, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return plan, nil, err
	}
	if confine.Within(realPath(home), r.Project) {
		return plan, nil, fmt.Errorf("the project, %s, contains the whole home folder; start cuemux in a project's folder, or give --project", r.Project)
	}
	plan = confine.Plan{Write: []string{r.Project}, Network: r.Network, Env: []string{"HOME=" + home}}
	var wanted []string
	for _, path := range r.Write {
		wanted = append(wanted, expand(path, home, r.Project))
	}
	for _, path := range slices.Sorted(slices.Values(wanted)) {
		// A command could replace a path inside a writable folder with a link to anywhere.
		if !isInside(path, plan.Write) {
			plan.Write = append(plan.Write, path)
		}
	}
	for _, path := range r.Hide {
		plan.Hide = append(plan.Hide, expand(path, home, r.Project))
	}
	if env, err = addOwnFolders(&plan, r, home); err != nil {
		return plan, nil, err
	}
	addRepository(&plan, r.Project, r.Dir)
	protectProject(&plan, r.Project)
	protectHome(&plan, home, r.Settings)
	hideSockets(&plan, home, r.State)

	if slices.ContainsFunc(slices.Concat(plan.Write, plan.ReadOnly, plan.Hide), func(path string) bool { return !utf8.ValidString(path) }) {
		return plan, nil, errors.New("a path that it must protect is not UTF-8")
	}
	plan.Program, err = findProgram(plan.Write)
	return plan, env, err
}

// ForClient returns the plan that runs a command in Codex's sandbox, which state describes.
func ForClient(state []byte, project, task string) (confine.Plan, error) {
	program, err := findOutside("codex", []string{project})
	if err != nil {
		return confine.Plan{}, fmt.Errorf("%w; the mode client needs it on the server's PATH", err)
	}
	plan := confine.Plan{Program: program, ClientArgs: []string{"sandbox", "--sandbox-state-json", string(state), "--"}}
	plan.Scratch = filepath.Join(tempRoot(), "task-"+task) // Codex lets a command write in the temporary folder
	// Codex starts outside its sandbox, so it must not find node or bwrap in the project.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return isWritable(dir, []string{project}) })
	plan.Env = []string{"PATH=" + strings.Join(path, ":")}
	for _, name := range []string{"HOME", "CODEX_HOME", "TMPDIR"} {
		if value := os.Getenv(name); value != "" {
			plan.Env = append(plan.Env, name+"="+value)
		}
	}
	return plan, makePrivate(tempRoot())
}

func findProgram(writable []string) (string, error) {
	if runtime.GOOS == "darwin" {
		return "/usr/bin/sandbox-exec", nil
	}
	program, err := findOutside("bwrap", writable)
	if err != nil {
		return "", fmt.Errorf("%w; install the package bubblewrap", err)
	}
	return program, nil
}

// findOutside looks a program up on PATH, but not where a confined command could put one.
func findOutside(name string, writable []string) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !isWritable(path, writable) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s was not found", name)
}

func isWritable(path string, writable []string) bool {
	return !filepath.IsAbs(path) || isInside(path, writable) || isInside(realPath(path), writable)
}

func isInside(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(dir string) bool { return confine.Within(path, dir) })
}

// expand makes a path of the settings absolute. A relative one is in the project.
func expand(path, home, project string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(project, path)
}

func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

func under(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
