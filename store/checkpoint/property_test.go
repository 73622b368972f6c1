package checkpoint

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// shaker makes random changes. Those that the system refuses are simply not made.
type shaker struct {
	*lab
	random *rand.Rand
}

func pick[T any](s shaker, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s shaker) name() string {
	names := []string{"a", "A", "a.txt", "a b", "-rf", "new\nline", `q"uo\te`, "*", "é", "e\u0301", ".env", "ignored", "x.log", ".hidden", strings.Repeat("n", 255)}
	if runtime.GOOS == "linux" {
		names = append(names, "\xff\xfe")
	}
	return pick(s, names...)
}

func (s shaker) content() []byte {
	text := pick(s, "", "one\r\ntwo\r\n", "one\ntwo\n", "mixed\r\nends\n", "\x00\x01\xff", "no end")
	return bytes.Repeat([]byte(text), 1+s.random.IntN(3))
}

// existing returns a path that is there, and never one behind a link or in .git.
func (s shaker) existing(foldersOnly bool) string {
	var paths []string
	seen := s.picture()
	for _, path := range slices.Sorted(maps.Keys(seen)) {
		if !strings.HasPrefix(path, ".git") && (!foldersOnly || seen[path][0] == 'd' && len(path) < 300) {
			paths = append(paths, path)
		}
	}
	if foldersOnly {
		paths = append(paths, ".")
	} else if len(paths) == 0 {
		paths = append(paths, "missing")
	}
	return filepath.Join(s.root, pick(s, paths...))
}

func (s shaker) create(path string) {
	if _, err := os.Lstat(path); err == nil {
		return
	}
	switch s.random.IntN(6) {
	case 0, 1:
		_ = os.Mkdir(path, 0o755)
	case 2:
		_ = os.Symlink(pick(s, "a", "..", "nowhere", "../outside", filepath.Dir(s.root)+"/outside"), path)
	default:
		_ = os.WriteFile(path, s.content(), 0o644)
	}
}

func (s shaker) change() {
	path := s.existing(false)
	info, err := os.Lstat(path)
	switch kind := s.random.IntN(9); {
	case err != nil || kind < 3:
		s.create(filepath.Join(s.existing(true), s.name()))
	case kind == 3:
		_ = os.RemoveAll(path)
	case kind == 4: // a file may become a folder, and the reverse
		_ = os.RemoveAll(path)
		s.create(path)
	case kind == 5:
		_ = os.Rename(path, filepath.Join(s.existing(true), s.name()))
	case info.IsDir():
		_ = os.Chmod(path, pick[os.FileMode](s, 0o700, 0o555, 0o775, 0o777|os.ModeSticky))
	case !info.Mode().IsRegular():
	case kind == 6:
		_ = os.Chmod(path, pick[os.FileMode](s, 0o600, 0o444, 0o755, 0o640, 0o755|os.ModeSetuid))
	case kind == 7: // the same size and the same time
		_ = os.WriteFile(path, bytes.Repeat([]byte{byte(s.random.Uint32())}, int(info.Size())), 0)
		_ = os.Chtimes(path, info.ModTime(), info.ModTime())
	default:
		_ = os.WriteFile(path, s.content(), 0)
	}
}

func TestUndoRestoresRandomChangesExactly(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := shaker{newLab(t), rand.New(rand.NewPCG(seed, 27))}
			s.sh("mkdir ../outside; echo theirs > ../outside/a; printf 'ignored\\n*.log\\n.env\\n' > .gitignore")
			outside := s.pictureOf(filepath.Dir(s.root) + "/outside")
			for range 30 {
				s.create(filepath.Join(s.existing(true), s.name()))
			}
			if seed%4 == 0 {
				s.sh("git init -q --template=; git config core.autocrlf true; git add -A 2>/dev/null; git commit -qm first")
			}
			pictures, tasks := []picture{s.picture()}, []string{}
			for range 3 {
				tasks = append(tasks, s.task(func() {
					for range 1 + s.random.IntN(10) {
						s.change()
					}
				}))
				pictures = append(pictures, s.picture())
			}
			var undos []string
			for i, task := range slices.Backward(tasks) {
				id, outcome := s.undo(task)
				s.expect(pictures[i], "after an undo")
				if len(outcome.Steps) == 0 {
					id = task // it changed nothing
				}
				undos = append([]string{id}, undos...)
			}
			for i, undo := range undos {
				s.undo(undo)
				s.expect(pictures[i+1], "after undoing the undo")
			}
			if !maps.Equal(outside, s.pictureOf(filepath.Dir(s.root)+"/outside")) {
				t.Error("a folder outside the project has changed")
			}
		})
	}
}
