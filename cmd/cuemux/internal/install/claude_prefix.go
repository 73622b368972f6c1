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

// optOutPath names the file whose presence records --no-shell. The settings cannot tell: they
// look the same after an earlier release's install, which is to gain the prefix.
func (s *claudeSettings) optOutPath() string {
	return filepath.Join(filepath.Dir(s.path), "cuemux-no-shell")
}

func (s *claudeSettings) optedOut() bool {
	_, err := os.Stat(s.optOutPath())
	return err == nil
}

func (s *claudeSettings) optOut(report *Report) error {
	const text = "While this file exists, `cuemux install claude` sets no shell prefix.\n"
	if !s.optedOut() {
		if err := store.ReplaceUserFile(s.optOutPath(), []byte(text)); err != nil {
			return fmt.Errorf("--no-shell could not be recorded: %w", err)
		}
	}
	report.note("Claude's own Bash stays outside cuemux, as %s records. --shell puts it in.", s.optOutPath())
	return nil
}

func (s *claudeSettings) forgetOptOut(report *Report) error {
	if !s.optedOut() {
		return nil
	}
	report.note("Removed %s.", s.optOutPath())
	return os.Remove(s.optOutPath())
}

// setPrefix puts Claude Code's Bash into cuemux, or takes it out if the person has chosen that.
func (s *claudeSettings) setPrefix(server Server, report *Report) error {
	if server.NoShell || s.optedOut() && !server.Shell {
		return errors.Join(s.removePrefix(report), s.optOut(report))
	}
	if err := s.forgetOptOut(report); err != nil {
		return err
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
