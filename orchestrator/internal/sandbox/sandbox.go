// Package sandbox decides what a confined command may reach. Package confine
// enforces the plan that it makes.
//
// Nothing that a confined command can write may widen a later plan. So a
// repository is trusted only where both of git's pointers agree (git.go), and no
// sandbox program is taken from a writable folder.
package sandbox

import (
	"cmp"
	"crypto/sha256"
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

// Limits are what the settings and the client allow a command in the mode "project".
type Limits struct {
	// Write, ReadOnly and Hide hold paths and patterns, as they were written.
	Write    []string `json:"write,omitempty"`
	ReadOnly []string `json:"read_only,omitempty"`
	Hide     []string `json:"hide,omitempty"`
	Network  bool     `json:"network"`
	// Reserved names folders in the project that a command may not create.
	Reserved []string `json:"reserved,omitempty"`
	// Frozen keeps the project read-only too.
	Frozen bool `json:"frozen,omitempty"`
	// Unset names the variables that a command does not get.
	Unset []string `json:"unset,omitempty"`
}

// Portable returns the limits with the paths in the project and the home folder
// made relative to those, so that they mean the same on a host.
func (l Limits) Portable(project string) Limits {
	for _, list := range []*[]string{&l.Write, &l.ReadOnly, &l.Hide} {
		*list = slices.Clone(*list)
		for i, entry := range *list {
			path := strings.TrimPrefix(entry, "!")
			if home := os.Getenv("HOME"); project != "/" && confine.Within(path, project) {
				(*list)[i] = strings.Replace(entry, project, ".", 1)
			} else if len(home) > 1 && confine.Within(path, home) {
				(*list)[i] = strings.Replace(entry, home, "~", 1)
			}
		}
	}
	return l
}

// Request describes a command that is to be confined.
type Request struct {
	// Project is where it may write. If that is a worktree to which the agent has
	// moved, Origin is the project that it came from, whose files stay hidden.
	Project, Origin, Dir string
	// Env is the command's environment.
	Env []string
	Limits
	// MayHoldHome allows a project that holds the home folder, as a client's own sandbox does.
	MayHoldHome bool
	// State holds cuemux's own files and sockets, and Settings its and the clients' settings.
	State, Settings []string
	Clients         ClientFiles
}

// layout is a plan in the making.
type layout struct {
	confine.Plan
	home string
	// hidden are the paths of Plan.Hide that the limits name.
	hidden []string
}

// layOut works out the paths of a request, and changes nothing on disk.
func layOut(r Request) (l layout, err error) {
	if l.home, err = os.UserHomeDir(); err != nil {
		return l, err
	}
	l.Plan = confine.Plan{Network: r.Network, Env: []string{"HOME=" + l.home}}
	if !r.Frozen {
		if confine.Within(realPath(l.home), r.Project) && !r.MayHoldHome {
			return l, fmt.Errorf("the project, %s, contains the whole home folder; start cuemux in a project's folder, or give --project", r.Project)
		}
		l.Write, l.Shared = []string{r.Project}, sharedTemp
	}
	f := finder{home: l.home, project: r.Project}
	write, errWrite := f.find(r.Write)
	readOnly, errReadOnly := f.find(r.ReadOnly)
	hide, errHide := f.find(r.Hide)
	if err := errors.Join(errWrite, errReadOnly, errHide); err != nil {
		return l, err
	}
	if r.Origin != "" && r.Origin != r.Project {
		there, _ := (&finder{home: l.home, project: r.Origin}).find(r.Hide) // the same entries were found valid above
		hide.paths = append(hide.paths, there.paths...)
	}
	for _, path := range slices.Sorted(slices.Values(write.paths)) {
		// A command could replace a path inside a writable folder with a link to anywhere.
		leavesShared := isInside(path, []string{sharedTemp, realPath(sharedTemp)}) && !confine.Within(realPath(path), realPath(sharedTemp))
		if !isInside(path, l.Write) && !leavesShared {
			l.Write = append(l.Write, path)
		}
	}
	l.ReadOnly, l.hidden, l.Hide, l.HideNew = readOnly.paths, hide.paths, slices.Clone(hide.paths), hide.names
	l.Reserved = under(r.Project, r.Reserved...)
	if !r.Frozen {
		addRepository(&l.Plan, r.Project, r.Dir, r.Clients)
	}
	protectProject(&l.Plan, r.Project, r.Clients)
	protectHome(&l.Plan, l.home, r.Settings, r.Clients)
	hideSockets(&l.Plan, l.home, slices.Concat(r.Clients.Sockets, r.State))
	for _, path := range hide.excepted {
		// An exception is refused if it is a link or could be replaced by one, or if it would uncover a
		// socket.
		isPlain := !isWritable(path, l.Write) && realPath(path) == filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
		if isPlain && isInside(path, l.hidden) && !isInside(path, l.Hide[len(l.hidden):]) {
			l.Show = append(l.Show, path)
		}
	}
	return l, nil
}

// sharedTemp is the folder that many programs use even if TMPDIR names another.
const sharedTemp = "/tmp"

// ForProject returns the plan of the mode "project", and the command's
// environment with its temporary folder and caches.
func ForProject(r Request) (plan confine.Plan, env []string, err error) {
	l, err := layOut(r)
	if err != nil {
		return plan, nil, err
	}
	makeSocketFolders()
	if env, err = l.addOwnFolders(r); err != nil {
		return plan, nil, err
	}
	if slices.ContainsFunc(slices.Concat(l.Write, l.ReadOnly, l.Hide), func(path string) bool { return !utf8.ValidString(path) }) {
		return plan, nil, errors.New("a path that it must protect is not UTF-8")
	}
	if l.Program, err = findProgram(l.Write); err != nil {
		return plan, nil, err
	}
	// A command can reach whatever another of its group can, so they must have the same limits.
	l.Group = fmt.Sprintf("%s/%.8x", groupsFolder(), sha256.Sum256(fmt.Appendf(nil, "%q %#v", l.Write, r.Limits)))
	if confine.HoldGroup(l.Plan) != nil {
		l.Group = "" // If bubblewrap cannot run at all, the command's own start says why.
	}
	return l.Plan, env, nil
}

func findProgram(writable []string) (string, error) {
	if runtime.GOOS == "darwin" {
		return "/usr/bin/sandbox-exec", nil
	}
	program, err := findOutside("bwrap", writable)
	if err != nil {
		return "", fmt.Errorf("%w; install the package bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap` or `pacman -S bubblewrap`)", err)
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
