package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// tooLarge names the limit that a project exceeds.
type tooLarge string

func (e tooLarge) Error() string { return "it has " + string(e) }

// finding is a change that a scan found.
type finding struct {
	Change
	// at is when it was made, in Unix nanoseconds. For a deletion that is when its folder last changed.
	at int64
	// inode is that of the path now or, after a deletion, before.
	inode uint64
}

// scan is one look at a project.
type scan struct {
	now      *index
	findings []finding
	// first means that there was no index to compare with.
	first, dirty bool
	entries      int
	// stored counts the bytes that were copied.
	stored int64
}

// scan compares the project with its index, and copies what is new unless it is frugal.
func (p *project) scan(ctx context.Context, frugal bool) (scan, error) {
	old, err := readIndex(p.path("index"))
	if err != nil {
		return scan{}, err
	}
	w := &walker{ctx: ctx, root: p.root, limits: p.Limits, frugal: frugal, targets: p.targets}
	if below, err := filepath.Rel(p.root, realPath(string(p.Home))); err == nil && filepath.IsLocal(below) {
		w.skip = Path(below)
	}
	// A runner keeps to two threads, which would leave a large walk far behind git's.
	const large, mostThreads = 5000, 8
	if threads := min(runtime.NumCPU(), mostThreads); threads > runtime.GOMAXPROCS(0) && (old == nil || old.entries > large) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	}
	now, err := w.walk(old)
	if p.walked = time.Since(w.began); err != nil {
		return scan{}, err
	}
	s := scan{now: now, first: old == nil, dirty: w.dirty.Load(), entries: int(w.entries.Load())}
	var oldRoot *node
	if old != nil {
		oldRoot = &old.root
	}
	var c copier
	c.collect(top, &now.root, oldRoot)
	if !frugal {
		if s.stored, err = c.copyAll(ctx, p); err != nil {
			return scan{}, err
		}
	}
	for _, file := range c.files {
		// A file that can no longer be read, as after a chmod, still has the content that it had.
		was := file.old
		if !file.held() && was != nil && was.stamp.inode == file.stamp.inode && was.sameContent(file.State) &&
			(was.stamp == file.stamp || was.Mode != file.Mode) {
			file.Hash, file.racy = was.Hash, true
		}
		s.dirty = s.dirty || file.old == nil || file.Hash != file.old.Hash
	}
	if old != nil {
		s.compareChildren(top, oldRoot, &now.root, now.root.stamp.changed)
		s.findMoves()
	}
	return s, nil
}

// copier copies the files that a walk marked as fresh.
type copier struct {
	files []freshFile
	// fresh counts their bytes, and covered those of all files that will have a copy.
	fresh, covered int64
}

type freshFile struct {
	*node
	old  *node
	path Path
}

func (c *copier) collect(path Path, folder, old *node) {
	for i := range folder.children {
		switch n := &folder.children[i]; {
		case n.Kind == Folder:
			c.collect(path.join(n.name), n, old.childNear(i, n.name))
		case n.fresh:
			c.files = append(c.files, freshFile{n, old.childNear(i, n.name), path.join(n.name)})
			c.fresh, c.covered = c.fresh+n.Size, c.covered+n.Size
		case n.held():
			c.covered += n.Size
		}
	}
}

func (c *copier) copyAll(ctx context.Context, p *project) (int64, error) {
	if most := p.Limits.projectBytes(); c.covered > most {
		return 0, tooLarge("more than " + sizeText(most) + " of files")
	}
	if len(c.files) == 0 {
		return 0, nil
	}
	// Copies must not take the last of the disk from the command that they are for.
	const block, reserve = 4 << 10, 64 << 20
	var disk unix.Statfs_t
	if needed := c.fresh + int64(len(c.files))*block; unix.Statfs(string(p.Home), &disk) == nil && disk.Blocks > 0 &&
		disk.Bavail*uint64(disk.Bsize) < uint64(needed+min(needed, reserve)) {
		return 0, errors.New("the disk of cuemux's state folder is nearly full")
	}
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	var stored, next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), 8, len(c.files)) {
		group.Go(func() error {
			for i := next.Add(1); i <= int64(len(c.files)) && ctx.Err() == nil; i = next.Add(1) {
				added, err := c.files[i-1].copy(root, p.objects())
				if err != nil {
					return err
				}
				stored.Add(added)
			}
			return ctx.Err()
		})
	}
	err = group.Wait()
	return stored.Load(), err
}

// copy leaves a file without a hash if it cannot be read, or has gone since the walk.
func (f freshFile) copy(root *os.Root, into objects) (added int64, err error) {
	content, err := openContent(root, f.path, f.Kind)
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) {
		return 0, err
	} else if err != nil {
		return 0, nil // It counts as not covered.
	}
	defer content.Close()
	if f.Hash, f.Size, added, err = into.put(content, f.Size); err != nil {
		return 0, fmt.Errorf("%s could not be copied: %w", f.path, err)
	}
	return added, nil
}

// openContent opens a file's bytes, or a link's target.
func openContent(root *os.Root, path Path, kind Kind) (io.ReadCloser, error) {
	if kind == Link {
		target, err := root.Readlink(string(path))
		return io.NopCloser(strings.NewReader(target)), err
	}
	f, err := root.OpenFile(string(path), os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, fmt.Errorf("%s is no longer a file", path)
	}
	return f, nil
}

// compareChildren finds what differs below a folder. A side on which the folder is absent is an
// empty node.
func (s *scan) compareChildren(path Path, old, now *node, folderChanged int64) {
	var nothing node
	for i := range old.children {
		if was := &old.children[i]; now.childNear(i, was.name) == nil {
			s.compare(path, was, &nothing, folderChanged)
		}
	}
	for i := range now.children {
		n := &now.children[i]
		if was := old.childNear(i, n.name); was != nil {
			s.compare(path, was, n, n.stamp.changed)
		} else if !old.Unlisted { // else it may have been there all along
			s.compare(path, &nothing, n, n.stamp.changed)
		}
	}
}

func (s *scan) compare(folder Path, old, now *node, at int64) {
	name := cmp.Or(now.name, old.name)
	if old.isPlaceholder() && now.Kind == Absent || now.isPlaceholder() && old.Kind == Absent {
		return
	}
	change := Change{Before: old.State, After: now.State, Ignored: old.ignored || now.ignored}
	if change.thinned() { // the entries that have findings of their own do not count
		for _, child := range old.children {
			if now.child(child.name) == nil {
				change.Before.Size--
			}
		}
	}
	if !old.same(now.State) || change.thinned() {
		change.Path = folder.join(name)
		s.findings = append(s.findings, finding{change, at, cmp.Or(now.stamp.inode, old.stamp.inode)})
	}
	if len(old.children)+len(now.children) > 0 {
		s.compareChildren(folder.join(name), old, now, at)
	}
}

// findMoves marks a deleted path that has no copy as moved, if its inode shows up under another
// name. Inode numbers are soon reused, so the mtime must match too.
func (s *scan) findMoves() {
	gone := map[uint64]*finding{}
	for i := range s.findings {
		if found := &s.findings[i]; found.After.Kind == Absent && found.lost() {
			gone[found.inode] = found
		}
	}
	for _, found := range s.findings {
		if from := gone[found.inode]; from != nil && from.Before.Kind == found.After.Kind && from.Before.Modified == found.After.Modified {
			from.MovedTo = found.Path
		}
	}
}

// isPlaceholder recognises the empty folders that cuemux's sandbox makes and removes around a command.
func (s State) isPlaceholder() bool {
	return s.Kind == Folder && s.Mode == unix.S_ISVTX|0o700 && s.Size == 0
}

func sizeText(bytes int64) string {
	switch {
	case bytes >= 1<<30:
		return fmt.Sprintf("%.3g GB", float64(bytes)/(1<<30))
	case bytes >= 1<<20:
		return fmt.Sprintf("%d MB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
