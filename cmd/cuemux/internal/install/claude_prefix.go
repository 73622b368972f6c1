package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/panes/proc"
	"cuemux/store"
)

// wrapperPath puts the wrapper beside Claude Code's settings, and not in the state folder,
// which a person may delete. Without the wrapper Claude Code can start no command, hook or server.
func (s *claudeSettings) wrapperPath() string {
	path, _ := filepath.Abs(filepath.Join(filepath.Dir(s.path), prefix.WrapperName))
	return path
}

func (s *claudeSettings) prefix() string { return jsonString(s.find("env", prefix.Variable)) }

func isWrapper(path string) bool { return filepath.Base(path) == prefix.WrapperName }

// ownPrefix returns the person's own prefix, which a wrapper of ours may be holding.
func (s *claudeSettings) ownPrefix() (own prefix.Own) {
	if now := s.prefix(); isWrapper(now) {
		_, text := s.keptWrapper()
		if file, err := os.ReadFile(now); err == nil {
			text = string(file)
		}
		own = prefix.OwnOf(text)
	} else {
		own.Prefix = now
	}
	// Our setting would override a prefix that the person's shell exports, so keep that one too.
	if exported := os.Getenv(prefix.Variable); own.Prefix == "" && exported != "" && !isWrapper(exported) {
		own = prefix.Own{Prefix: exported, Exported: true}
	}
	return own
}

// setPrefix puts Claude Code's Bash into cuemux, or with NoShell takes it out.
func (s *claudeSettings) setPrefix(server Server, report *Report) error {
	if server.NoShell {
		return s.removePrefix(report)
	}
	path, own := s.wrapperPath(), s.ownPrefix()
	if strings.Contains(path, " -") {
		return fmt.Errorf(`the shell prefix was not set: Claude Code would cut %s at " -"; rename that folder, or use --no-shell`, path)
	}
	// The wrapper comes first, and must run: a setting that names a missing one stops every command.
	text := prefix.Wrapper(server.Program, own)
	old, _ := os.ReadFile(path)
	if string(old) != text {
		if err := store.ReplaceUserFile(path, []byte(text)); err != nil {
			return fmt.Errorf("the shell prefix was not set: %w", err)
		}
	}
	if err := errors.Join(os.Chmod(path, 0o755), unix.Access(path, unix.X_OK)); err != nil {
		return fmt.Errorf("the shell prefix was not set, since %s cannot be run: %w; use --no-shell", path, err)
	}
	if s.prefix() != path {
		s.set(path, "env", prefix.Variable)
	}
	s.setRestoreHook(path, text)
	changed, err := s.save()
	switch {
	case changed:
		report.changed("Set %s in %s to %s, so that Claude's own Bash runs in cuemux, and a hook that restores that file. --no-shell leaves that out.", prefix.Variable, s.path, path)
		if own.Prefix != "" {
			report.note("Your own prefix, %s, stays in effect inside it.", own.Prefix)
		}
	case err == nil && string(old) != text:
		report.changed("Updated %s.", path)
	}
	return err
}

func (s *claudeSettings) removePrefix(report *Report) error {
	own := s.ownPrefix()
	removeHooks(s.jsonDocument, isRestoreHook)
	if !isWrapper(s.prefix()) {
		_, err := s.save()
		return err
	}
	if own.Prefix != "" && !own.Exported {
		s.set(own.Prefix, "env", prefix.Variable)
	} else {
		s.remove("env", prefix.Variable)
	}
	if _, err := s.save(); err != nil {
		return err
	}
	report.changed("Took cuemux out of %s in %s.", prefix.Variable, s.path)
	return s.retireWrapper(own, report)
}

// retireWrapper removes the wrapper, unless a Claude Code runs that may still call it.
// It then only passes commands on.
func (s *claudeSettings) retireWrapper(own prefix.Own, report *Report) error {
	path := s.wrapperPath()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if !s.claudeRuns() {
		report.changed("Removed %s.", path)
		return os.Remove(path)
	}
	report.note("Left %s, which no longer calls cuemux, for the Claude Code that is running. Run this again once that has ended.", path)
	return store.ReplaceUserFile(path, []byte(prefix.Wrapper("", own)))
}

// claudeRuns reads the file that each Claude Code keeps under its pid.
func (s *claudeSettings) claudeRuns() bool {
	sessions, _ := os.ReadDir(filepath.Join(filepath.Dir(s.path), "sessions"))
	return slices.ContainsFunc(sessions, func(session fs.DirEntry) bool {
		pid, _ := strconv.Atoi(strings.TrimSuffix(session.Name(), ".json"))
		_, err := proc.Get(pid)
		return pid > 0 && err == nil
	})
}
