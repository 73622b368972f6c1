package transcript

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/panes/proc"
)

// recentFiles is how many of a folder's conversations are considered, newest first.
const recentFiles = 24

// unknownOffset is the Offset of a file that a [Mark] did not know.
const unknownOffset = -1

// file is one conversation.
type file struct {
	Path string `json:"path"`
	ID   string `json:"id"`
	// Own says that the conversation surely belongs to the agent.
	Own bool `json:"own,omitempty"`
	// Offset is the file's size when the mark was made.
	Offset   int64 `json:"offset"`
	modified time.Time
}

func (f file) is(other file) bool { return f.Path == other.Path && f.ID == other.ID }

// site is where a running agent keeps its conversations.
type site struct {
	Format  string        `json:"format"`
	Home    string        `json:"home"`
	Cwd     string        `json:"cwd"`
	Process proc.Identity `json:"process"`
	// Known is the conversation that the agent was last known to be in.
	Known string `json:"known,omitempty"`
}

// files returns the conversations that may be the agent's, newest first.
func (s site) files() []file {
	how, known := formats[s.Format]
	if !known {
		return nil
	}
	found := slices.Clone(how.find(s))
	for i := range found {
		found[i].Offset = unknownOffset
	}
	slices.SortStableFunc(found, func(a, b file) int { return b.modified.Compare(a.modified) })
	return found
}

// pids returns the agent's process and those below it on its terminal: a launcher
// often starts the real program. Commands that the agent runs have no terminal.
func (s site) pids() []int {
	root, err := proc.Get(s.Process.PID)
	if err != nil || root.Identity() != s.Process {
		return nil
	}
	pids := []int{root.PID}
	for _, p := range proc.Descendants(root.PID) {
		if p.TTY == root.TTY && p.Group == root.Group {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

// ownFile describes a conversation whose file may not be written yet.
func ownFile(path, id string) file {
	f := file{Path: path, ID: id, Own: true, modified: time.Now()}
	if info, err := os.Stat(path); err == nil {
		f.modified = info.ModTime()
	}
	return f
}

// listing is the result of a glob, and the time until which it is reused.
type listing struct {
	files   []file
	expires time.Time
}

var listings = sync.OnceValue(func() *lru.Cache[string, listing] {
	cache, _ := lru.New[string, listing](32)
	return cache
})

// glob returns the files below dir that match, newest first. A slow listing is
// reused for ten times as long as it took, so polls spend a tenth of their time on it.
func glob(dir, pattern string) []file {
	pattern = filepath.Join(strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(dir), pattern)
	started := time.Now()
	if last, found := listings().Get(pattern); found && started.Before(last.expires) {
		return last.files
	}
	paths, _ := filepath.Glob(pattern)
	var files []file
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			files = append(files, file{Path: path, modified: info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Or(b.modified.Compare(a.modified), cmp.Compare(b.Path, a.Path)) })
	if len(files) > 10*recentFiles {
		listings().Add(pattern, listing{files, time.Now().Add(10 * time.Since(started))})
	}
	return files
}

// header is what the first line of a conversation's file says. An empty Cwd fits any.
type header struct{ ID, Cwd string }

var headers = sync.OnceValue(func() *lru.Cache[string, header] {
	cache, _ := lru.New[string, header](1024)
	return cache
})

// recent returns the newest of the files that belong to the agent's folder.
func (s site) recent(files []file, read func(path string) header) (found []file) {
	for _, f := range files[:min(len(files), 8*recentFiles)] {
		h, known := headers().Get(f.Path)
		if !known {
			if h = read(f.Path); h.ID != "" {
				headers().Add(f.Path, h)
			}
		}
		if h.ID != "" && (h.Cwd == "" || h.ID == s.Known || realPath(h.Cwd) == s.Cwd) {
			f.ID = h.ID
			found = append(found, f)
		}
		if len(found) == recentFiles {
			break
		}
	}
	return found
}

func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

// databaseVersion changes whenever an SQLite database is written to.
func databaseVersion(path string) (version string) {
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			version += fmt.Sprint(info.ModTime().UnixNano(), " ", info.Size(), " ")
			// Two writes within one tick of the file system's clock look like one.
			if age := time.Since(info.ModTime()); age >= 0 && age < 50*time.Millisecond {
				version += time.Now().String()
			}
		}
	}
	return version
}
