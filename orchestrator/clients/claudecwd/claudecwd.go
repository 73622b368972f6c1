// Package claudecwd knows the folder in which Claude Code's own Bash would start a command.
//
// It keeps Claude Code's rules, as observed in 2.1.358:
//   - a cd carries to the next command if the command ends with status 0, in the foreground;
//   - a cd out of the working folders leads back to their root;
//   - a subagent's cd never carries, and it may have a worktree of its own.
//
// Claude Code's folder is learnt from its hook (hook.go), else from its transcript (transcript.go),
// else from its roots. When that folder changes, it overrides a cd made in cuemux. A cd in cuemux
// never changes Claude Code's own folder.
package claudecwd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/store"
)

// Tracker follows the agents of one Claude Code.
type Tracker struct {
	home        store.Home
	transcripts *transcripts
	sweep       sync.Once
	// sightings are kept by call id, since the client repeats a call after asking the person.
	sightings *lru.Cache[string, sighting]
	// neverCarries is Claude Code's setting that starts every command in the root.
	neverCarries bool

	mu sync.Mutex // guards all below
	// main is where Claude Code's own shell was when dir was last reset to it.
	main origin
	// dir is where the main agent's next command starts, and begun counts its commands.
	dir   string
	begun int
}

type origin struct {
	sighting
	root, project string
}

// NewTracker reads Claude Code's variables from this process, which it started.
// configDir is its folder, usually ~/.claude.
func NewTracker(home store.Home, configDir string) *Tracker {
	maintain := strings.ToLower(os.Getenv("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR"))
	sightings, _ := lru.New[string, sighting](64)
	return &Tracker{
		home: home, sightings: sightings, transcripts: newTranscripts(configDir),
		neverCarries: slices.Contains([]string{"1", "true", "yes", "on"}, maintain),
	}
}

// Place is where one call's agent is.
type Place struct {
	// Dir is where its command starts, and Root the project or worktree in which it works.
	Dir, Root string

	tracker *Tracker
	// working are the folders within which a cd carries.
	working  []string
	subagent bool
}

// sighting is what is known of the agent behind a call. The zero value is nothing.
type sighting = store.Whereabouts

// Call is a tool call of Claude Code.
type Call struct {
	ID string
	// Starts means that it starts a command, which is worth a wait for the transcript.
	Starts bool
	// Roots are Claude Code's working folders, its project or worktree first, if it was asked.
	Roots []string
	// Project is the server's. Pinned means that the person has named it, in place of Claude Code's folder.
	Project string
	Pinned  bool
}

func (t *Tracker) sight(call Call) sighting {
	seen, found := t.sightings.Get(call.ID)
	if found || call.ID == "" {
		return seen
	}
	t.sweep.Do(func() { go t.home.SweepWhereabouts() })
	if seen, found = t.home.TakeWhereabouts(call.ID); !found && call.Starts {
		seen = t.transcripts.await(call.ID)
	}
	if !filepath.IsAbs(seen.Dir) {
		return sighting{}
	}
	t.sightings.Add(call.ID, seen)
	return seen
}

// Locate returns the place of the agent behind a call.
func (t *Tracker) Locate(call Call) Place {
	seen := t.sight(call)
	if call.Pinned {
		seen.Dir, seen.Move, call.Roots = call.Project, "", nil
	}
	if seen.Subagent != "" {
		return Place{Dir: seen.Dir, Root: RootOf(seen.Dir, call.Project), tracker: t, subagent: true}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	now := origin{seen, call.Project, call.Project}
	switch {
	case len(call.Roots) > 0:
		now.root = call.Roots[0]
	case seen.Dir != "" && seen.Dir != t.main.Dir:
		now.root = RootOf(seen.Dir, call.Project)
	case t.main.project == call.Project:
		now.root = t.main.root
	}
	if seen.Dir == "" && now.root == t.main.root {
		now = t.main // without a sighting, the agent is assumed not to have moved
	}
	// Until its first sighting the agent is assumed to be in the root. A sighting there is no move,
	// and must not undo a cd.
	confirmed := t.main.Dir == "" && now.root == t.main.root && now.Dir == now.root && now.Move == ""
	if now != t.main && !confirmed {
		t.dir = cmp.Or(now.Dir, now.root)
		t.begun++
	}
	t.main = now
	return Place{Dir: t.dir, Root: now.root, tracker: t, working: append([]string{now.root, cmp.Or(now.Dir, now.root)}, call.Roots...)}
}

// RootOf returns the linked worktree that holds a folder, else the project.
func RootOf(dir, project string) string {
	for ; dir != project && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// A submodule has such a file too, which names a folder in "modules".
		link, err := os.ReadFile(dir + "/.git")
		if err == nil && filepath.Base(filepath.Dir(strings.TrimSpace(string(link)))) == "worktrees" {
			return dir
		}
	}
	return project
}

// Begin notes that a command starts here, in the foreground. It returns the function to
// call when that has ended with status 0 in the folder dir. That carries the folder,
// unless the agent has begun another command since.
func (p Place) Begin() (succeeded func(dir string)) {
	t := p.tracker
	if p.subagent || t.neverCarries {
		return func(string) {}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.begun++
	number := t.begun
	return func(dir string) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.begun != number {
			return
		}
		t.begun++
		t.dir = p.Root
		if slices.ContainsFunc(p.working, func(root string) bool { return isWithin(dir, root) }) {
			t.dir = dir
		}
	}
}

// isWithin reports whether dir, which has no symbolic links, is root or lies below it.
func isWithin(dir, root string) bool {
	if physical, err := filepath.EvalSymlinks(root); err == nil {
		root = physical
	}
	return dir == root || strings.HasPrefix(dir, strings.TrimSuffix(root, "/")+"/")
}

// Next returns where the agent's next command would start now.
func (p Place) Next() string {
	if p.subagent {
		return p.Dir
	}
	p.tracker.mu.Lock()
	defer p.tracker.mu.Unlock()
	return p.tracker.dir
}

// Leave moves the agent out of a folder that has gone, and reports whether it could.
func (p Place) Leave(to string) bool {
	if p.subagent {
		return false
	}
	p.tracker.mu.Lock()
	defer p.tracker.mu.Unlock()
	p.tracker.dir = to
	return true
}
