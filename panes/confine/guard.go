package confine

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cuemux/panes/confine/entry"
)

// A mount covers a file and not its name. When somebody outside saves the file
// by rename, as git, sed -i and most editors do, the kernel drops the mount. So
// the runner watches each protected name, and has the keeper mount it again.

// change is something that has happened to a name in a watched folder.
type change struct {
	// path is "" if changes were lost.
	path string
	kind changeKind
}

type changeKind int

const (
	appeared changeKind = iota
	vanished
	written
)

// watch must come before the mounts are made, so that no change is missed.
func (s *Sandbox) watch(mounts []mount) (err error) {
	s.guarded = map[string]mount{}
	folders := map[string]bool{}
	if s.group.mounts { // Otherwise a command would be ended for making such a file itself.
		for _, path := range s.plan.Hide {
			path = filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
			s.guarded[path] = mount{path: path, access: hidden}
		}
		for dir := range s.plan.HideNew {
			folders[dir] = true
		}
	}
	for _, m := range mounts {
		if (m.access == readOnly || m.access == hidden || m.pins) && !s.shared.isForeign(m.path) {
			s.guarded[m.path] = m
		}
	}
	for path := range s.guarded {
		folders[filepath.Dir(path)] = true
	}
	s.watcher, err = newWatcher(slices.Collect(maps.Keys(folders)))
	return err
}

// guard gives the keeper its orders, until the sandbox is closed.
func (s *Sandbox) guard(end func()) {
	link := bufio.NewWriter(s.link)
	for orders := s.orders; ; {
		for _, order := range orders {
			_ = order.Send(link)
		}
		_ = link.Flush()
		changes, err := s.watcher.next()
		if err != nil {
			return
		}
		var lost string
		if orders, lost = s.respond(changes); lost != "" {
			s.giveUp(lost, end)
		}
	}
}

// respond returns the orders that changes call for, and any path that no order can protect again.
func (s *Sandbox) respond(changes []change) (orders []entry.Message, lost string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, ""
	}
	if slices.Contains(changes, change{}) {
		for path, m := range s.guarded {
			if !m.holdsOthers {
				changes = append(changes, change{path: path})
			}
		}
	}
	for _, c := range changes {
		if s.isConfig(c.path) {
			s.syncConfigs()
		}
		m, isGuarded := s.guarded[c.path]
		if !isGuarded && c.kind == appeared && s.isHiddenName(c.path) {
			m, isGuarded = mount{path: c.path, access: hidden}, true
		}
		switch {
		case !isGuarded || c.kind == written:
		case c.kind == vanished:
			// `git clean` outside the sandbox removes a placeholder. Make a new one, whose own
			// event then gets it mounted.
			if _, err := os.Lstat(c.path); err != nil && s.isPlaceholderLocked(c.path) && s.reserveOne(c.path) != nil {
				lost = c.path
			}
		case m.holdsOthers || !s.group.mounts:
			lost = c.path
		default:
			if m.path = existing(c.path); m.path != "" {
				orders = append(orders, s.orderFor(m))
			}
		}
	}
	return orders, lost
}

func (s *Sandbox) isHiddenName(path string) bool {
	patterns, name := s.plan.HideNew[filepath.Dir(path)], filepath.Base(path)
	return s.group.mounts && !slices.Contains(patterns, "!"+name) && slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, name)
		return matches
	})
}

func (s *Sandbox) giveUp(path string, end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.breach == nil && !s.closed {
		s.breach = fmt.Errorf("the sandbox ended it: %s was replaced from outside, and could not be protected again; start it anew", path)
		go end()
	}
}
