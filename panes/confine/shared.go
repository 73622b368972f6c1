package confine

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Each entry of the shared folder that is not the project's costs a mount. With
// more than this many, the whole folder stays read-only.
const (
	manyEntries = 5000 // for a keeper
	fewEntries  = 300  // for bubblewrap and sandbox-exec
)

// sharedFolder is /tmp while a command runs. It is the real one, so that the
// person and the client's other tools see what a command puts there. What others
// have put there is read-only. An entry counts as the project's if it appeared
// while one of the project's commands ran.
type sharedFolder struct {
	dir, records string
	// busy has a shared lock for as long as the command runs.
	busy    *os.File
	foreign map[string]bool
}

// share adds the shared folder to the plan.
func (s *Sandbox) share(limit int) (err error) {
	f := &sharedFolder{dir: existing(s.plan.Shared), records: s.plan.Records}
	if s.plan.Shared == "" || f.dir == "" || f.records == "" {
		return nil
	}
	if f.busy, err = os.OpenFile(f.records+"/busy", os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	s.shared = f
	present := f.list()
	if syscall.Flock(int(f.busy.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil { // no other command runs
		if err := f.write("foreign", without(present, f.read("own"))); err != nil {
			return err
		}
	}
	if err := syscall.Flock(int(f.busy.Fd()), syscall.LOCK_SH); err != nil {
		return err
	}
	if f.foreign = f.read("foreign"); len(f.foreign) > limit {
		return nil
	}
	granted := make([]string, len(s.plan.Write))
	for i, path := range s.plan.Write {
		granted[i] = resolved(path)
	}
	s.plan.Write = append(s.plan.Write, f.dir)
	s.plan.ReadOnly = slices.Clone(s.plan.ReadOnly)
	for path := range present {
		// A folder above a writable one, such as the project, may hold others' files too.
		holdsGranted := slices.ContainsFunc(granted, func(inner string) bool { return Within(inner, path) })
		if (f.foreign[path] || holdsGranted) && !slices.ContainsFunc(granted, func(outer string) bool { return Within(path, outer) }) {
			s.plan.ReadOnly = append(s.plan.ReadOnly, path)
		}
	}
	return nil
}

func (f *sharedFolder) isForeign(path string) bool { return f != nil && f.foreign[path] }

// leave records what has appeared as the project's own.
func (f *sharedFolder) leave() {
	if f == nil {
		return
	}
	if f.foreign != nil {
		_ = f.write("own", without(f.list(), f.foreign))
	}
	f.busy.Close()
}

// list leaves out links, since a mount would fall on what they point to.
func (f *sharedFolder) list() map[string]bool {
	entries, _ := os.ReadDir(f.dir)
	paths := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			paths[filepath.Join(f.dir, entry.Name())] = true
		}
	}
	return paths
}

// pathListHeader opens a list of paths, each after a NUL.
const pathListHeader = "v1"

func (f *sharedFolder) read(name string) map[string]bool {
	text, _ := os.ReadFile(filepath.Join(f.records, name))
	paths := map[string]bool{}
	if fields := strings.Split(string(text), "\x00"); fields[0] == pathListHeader {
		for _, path := range fields[1:] {
			paths[path] = true
		}
	}
	return paths
}

func (f *sharedFolder) write(name string, paths map[string]bool) error {
	if maps.Equal(paths, f.read(name)) {
		return nil
	}
	text := strings.Join(slices.AppendSeq([]string{pathListHeader}, maps.Keys(paths)), "\x00")
	return replaceFile(filepath.Join(f.records, name), text, 0o600)
}

func without(paths, others map[string]bool) map[string]bool {
	paths = maps.Clone(paths)
	maps.DeleteFunc(paths, func(path string, _ bool) bool { return others[path] })
	return paths
}

// replaceFile writes by rename, so that it follows no link that a command has left.
func replaceFile(path, text string, mode os.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = file.WriteString(text); err == nil {
		err = file.Chmod(mode)
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
