package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// What is ignored is covered only while it is small.
const (
	ignoredFileBytes     = 1 << 20
	ignoredFolderBytes   = 8 << 20
	ignoredFolderEntries = 500
)

// errOverBudget ends the listing of an ignored folder that turns out to be large.
var errOverBudget = errors.New("the ignored folder is large")

// walker lists a project, and marks the files whose content is new. It reads only
// the folders that have changed, and looks at each entry through its folder's
// descriptor, so that no link is followed.
type walker struct {
	ctx    context.Context
	root   string
	limits Limits
	// skip is cuemux's own state folder, if that is in the project.
	skip Path
	// frugal leaves new folders unlisted, for a project that has outgrown its limits.
	frugal bool
	// targets are covered even where they are ignored and large.
	targets []Path
	began   time.Time
	known   map[Path]forcedFiles

	spare   chan struct{} // a token for each further goroutine
	entries atomic.Int64
	// dirty means that the index needs writing.
	dirty atomic.Bool

	mu     sync.Mutex // guards forced
	forced map[Path]forcedFiles
}

// scope is what a folder inherits from those above it.
type scope struct {
	rules ignoreRules
	// forced returns the names in each folder that lead to a tracked file which is ignored.
	forced  func() map[Path][]string
	ignored bool
	// budget is what is left for the ignored folder that is being listed.
	budget *budget
	// knownOnly limits the walk to tracked files, the command's targets and paths that were
	// covered before.
	knownOnly bool
}

type budget struct{ entries, bytes int64 }

func stampOf(stat *unix.Stat_t) stamp { return stamp{stat.Ino, stat.Ctim.Nano()} }

// walk returns the project's present state. A root that has gone is an empty one.
func (w *walker) walk(old *index) (*index, error) {
	w.began, w.forced = time.Now(), map[Path]forcedFiles{}
	w.spare = make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)-1)
	var oldRoot *node
	if old != nil {
		oldRoot, w.known = &old.root, old.forced
	}
	now := &index{root: node{name: w.root}, forced: w.forced}
	var stat unix.Stat_t
	if err := unix.Lstat(w.root, &stat); isGone(err) || err == nil && stateOf(&stat).Kind != Folder {
		now.root.stamp.changed = w.began.UnixNano()
		w.dirty.Store(true)
		return now, nil
	} else if err != nil {
		return nil, &os.PathError{Op: "lstat", Path: w.root, Err: err}
	}
	w.observe(&now.root, &stat, oldRoot)
	return now, w.folder(unix.AT_FDCWD, top, &now.root, oldRoot, scope{rules: inheritedRules(w.root), forced: w.forcedIn(top)})
}

func isGone(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// observe fills a node in.
func (w *walker) observe(n *node, stat *unix.Stat_t, old *node) {
	n.State, n.stamp = stateOf(stat), stampOf(stat)
	// The kernel's clock for files lags by up to a tick, and some file systems count in seconds.
	grain := 20 * time.Millisecond
	if stat.Ctim.Nsec == 0 {
		grain = 2 * time.Second
	}
	// A time far ahead is from a wrong clock, and would have the file read at every scan.
	age := time.Duration(w.began.UnixNano() - n.stamp.changed)
	n.racy = age < grain && age > -scanTime
	if !n.unchangedSince(old) {
		w.dirty.Store(true)
	}
}

func (n *node) unchangedSince(old *node) bool {
	return old != nil && !old.racy && old.stamp == n.stamp && old.Kind == n.Kind && old.Mode == n.Mode &&
		old.Modified == n.Modified && (n.Kind == Folder || old.Size == n.Size)
}

// folder finds the children of n, which is at path.
func (w *walker) folder(parent int, path Path, n, old *node, in scope) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	if old != nil && old.Kind != Folder {
		old = nil
	}
	fd, err := unix.Openat(parent, n.name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if isGone(err) || errors.Is(err, os.ErrPermission) { // An unreadable folder is assumed to be unchanged.
		n.Unlisted, n.racy = true, true
		if old != nil {
			n.Unlisted, n.Size, n.children = old.Unlisted, old.Size, old.children
		}
		return nil
	} else if err != nil {
		return &os.PathError{Op: "open", Path: string(path), Err: err}
	}
	defer unix.Close(fd)

	unchanged := n.unchangedSince(old)
	if unchanged && old.Unlisted && in.ignored {
		n.Size = old.Size
		return w.knownChildren(fd, path, n, old, in)
	}
	var names []string
	if unchanged && !old.Unlisted {
		names, n.Size = namesOf(old), old.Size
	} else if names, err = readNames(fd); err != nil {
		return &os.PathError{Op: "read", Path: string(path), Err: err}
	} else {
		n.Size = int64(len(names))
	}
	_, isCheckout := slices.BinarySearch(names, ".git")
	switch {
	case isCheckout && path != top && isLinkedWorktree(filepath.Join(w.root, string(path))):
		n.Unlisted = true // a worktree is a project of its own
		return nil
	case in.knownOnly, w.frugal && (old == nil || old.Unlisted):
		return w.knownChildren(fd, path, n, old, in)
	case isCheckout:
		// A repository has rules of its own.
		_, common := gitFolders(filepath.Join(w.root, string(path)))
		in.rules, in.forced = ignoreRules{}.with(path, generated+readSmall(common+"/info/exclude")), w.forcedIn(path)
	}
	if _, has := slices.BinarySearch(names, ".gitignore"); has && !in.ignored {
		in.rules = in.rules.with(path, readSmall(filepath.Join(w.root, string(path), ".gitignore")))
	}
	if !in.ignored || in.budget != nil {
		return w.children(fd, path, names, n, old, in)
	}
	in.budget = &budget{ignoredFolderEntries, ignoredFolderBytes}
	if err := w.children(fd, path, names, n, old, in); !errors.Is(err, errOverBudget) {
		return err
	}
	return w.knownChildren(fd, path, n, old, in)
}

func (w *walker) knownChildren(fd int, path Path, n, old *node, in scope) error {
	in.knownOnly, in.budget, n.Unlisted = true, nil, true
	names := slices.Concat(namesOf(old), in.forced()[path], w.targetsIn(fd, path))
	slices.Sort(names)
	return w.children(fd, path, slices.Compact(names), n, old, in)
}

func (w *walker) isTarget(path Path) bool {
	return slices.ContainsFunc(w.targets, func(target Path) bool {
		return mayName(strings.Split(string(target), "/"), strings.Split(string(path), "/"))
	})
}

// targetsIn returns the names in a folder that lead to what the next command says it writes.
func (w *walker) targetsIn(fd int, folder Path) (names []string) {
	parts := strings.Split(string(folder), "/")
	listed := sync.OnceValue(func() []string {
		_, _ = unix.Seek(fd, 0, io.SeekStart)
		all, _ := readNames(fd)
		return all
	})
	for _, target := range w.targets {
		pattern := strings.Split(string(target), "/")
		if len(pattern) <= len(parts) || !mayName(pattern[:len(parts)], parts) {
			continue
		}
		for _, name := range listed() {
			if len(names) < ignoredFolderEntries && mayName(pattern[len(parts):][:1], []string{name}) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (w *walker) children(fd int, path Path, names []string, n, old *node, in scope) error {
	if in.budget != nil {
		if in.budget.entries -= int64(len(names)); in.budget.entries < 0 {
			return errOverBudget
		}
	}
	n.children = make([]node, 0, len(names))
	var stat unix.Stat_t
	for i, name := range names {
		before := old.childNear(i, name)
		switch err := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); {
		case isGone(err):
			w.dirty.Store(true)
			continue
		case err != nil:
			if n.racy = true; before != nil {
				n.children = append(n.children, *before)
			}
			continue
		case stateOf(&stat).Kind == Absent:
			continue
		}
		n.children = append(n.children, node{name: name})
		child := &n.children[len(n.children)-1]
		if child.Kind = stateOf(&stat).Kind; child.Kind == Folder && (name == ".git" || w.skip != "" && path.join(name) == w.skip) {
			child.Unlisted, child.stamp.inode = true, stat.Ino
			continue
		}
		w.observe(child, &stat, before)
		if child.Kind == Folder {
			child.ignored = in.ignored || in.rules.match(path, name, true)
		} else if err := w.file(path, child, before, in); err != nil {
			return err
		}
	}
	if in.budget == nil && w.entries.Add(int64(len(names))) > w.limits.Files && !w.frugal {
		return tooLarge(fmt.Sprintf("more than %d files", w.limits.Files))
	}
	return w.subfolders(fd, path, n, old, in)
}

// file decides whether a file or link needs a copy.
func (w *walker) file(folder Path, n, old *node, in scope) error {
	if n.unchangedSince(old) && old.held() {
		n.Hash, n.ignored = old.Hash, old.ignored
	} else {
		n.ignored = in.ignored || in.rules.match(folder, n.name, false)
		n.fresh = n.Size <= w.limits.FileBytes && (!n.ignored || n.Size <= ignoredFileBytes ||
			w.isTarget(folder.join(n.name)) || slices.Contains(in.forced()[folder], n.name))
	}
	if in.budget != nil && n.Size <= ignoredFileBytes {
		if in.budget.bytes -= n.Size; in.budget.bytes < 0 {
			return errOverBudget
		}
	}
	return nil
}

func (w *walker) subfolders(fd int, path Path, n, old *node, in scope) error {
	var others sync.WaitGroup
	var failure atomic.Pointer[error]
	visit := func(child *node) {
		below := in
		below.ignored = child.ignored
		if err := w.folder(fd, path.join(child.name), child, old.child(child.name), below); err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	}
	spare := w.spare
	if in.budget != nil { // A budget has no lock, so stay in this goroutine.
		spare = nil
	}
	for i := 0; i < len(n.children) && failure.Load() == nil; i++ {
		child := &n.children[i]
		if child.Kind != Folder || child.Unlisted {
			continue
		}
		select {
		case spare <- struct{}{}:
			others.Go(func() { visit(child); <-spare })
		default:
			visit(child)
		}
	}
	others.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// forcedIn puts off asking git until something ignored is about to be left out.
func (w *walker) forcedIn(repository Path) func() map[Path][]string {
	return sync.OnceValue(func() map[Path][]string {
		files := listForced(w.ctx, w.root, repository, w.known[repository])
		if files != w.known[repository] {
			w.dirty.Store(true)
		}
		w.mu.Lock()
		w.forced[repository] = files
		w.mu.Unlock()
		names, seen := map[Path][]string{}, map[Path]bool{top: true}
		for file := range strings.SplitSeq(files.paths, "\x00") {
			for path := Path(file); filepath.IsLocal(file) && !seen[path]; path = path.parent() {
				seen[path], names[path.parent()] = true, append(names[path.parent()], path.base())
			}
		}
		return names
	})
}

// childNear is child, for a name that is probably still at index i.
func (n *node) childNear(i int, name string) *node {
	if n != nil && i < len(n.children) && n.children[i].name == name {
		return &n.children[i]
	}
	return n.child(name)
}

func namesOf(n *node) []string {
	if n == nil {
		return nil
	}
	names := make([]string, len(n.children))
	for i := range n.children {
		names[i] = n.children[i].name
	}
	return names
}

// readNames lists a folder, sorted.
func readNames(fd int) (names []string, err error) {
	buffer := make([]byte, 8<<10)
	for {
		n, err := unix.ReadDirent(fd, buffer)
		switch {
		case errors.Is(err, unix.EINTR):
		case n <= 0 && (err == nil || isGone(err)):
			slices.Sort(names)
			return names, nil
		case err != nil:
			return nil, err
		default:
			_, _, names = unix.ParseDirent(buffer[:n], -1, names)
			if n > len(buffer)/2 { // on macOS each read starts at the beginning again
				buffer = make([]byte, 2*len(buffer))
			}
		}
	}
}
