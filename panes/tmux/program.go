package tmux

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// usualFolders are where package managers put tmux. A client that was started
// from a desktop has none of them on its PATH.
var usualFolders = []string{
	"/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin", "$HOME/.linuxbrew/bin",
	"$HOME/.local/bin", "$HOME/bin", "$HOME/.nix-profile/bin", "/etc/profiles/per-user/$USER/bin",
	"/run/current-system/sw/bin", "/snap/bin",
}

// Program returns the path of tmux: CUEMUX_TMUX if that is set, else the one on
// PATH, else the first in the usual folders. The error is [ErrNotInstalled].
func Program() (string, error) {
	if chosen := strings.TrimSpace(os.Getenv("CUEMUX_TMUX")); chosen != "" {
		if rest, inHome := strings.CutPrefix(chosen, "~/"); inHome {
			chosen = filepath.Join(os.Getenv("HOME"), rest)
		}
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("%w where CUEMUX_TMUX says (%w)", ErrNotInstalled, err)
		}
		return filepath.Abs(path)
	}
	if path, err := exec.LookPath("tmux"); err == nil {
		return path, nil
	}
	for _, folder := range usualFolders {
		if path, err := exec.LookPath(os.ExpandEnv(folder) + "/tmux"); err == nil {
			return path, nil
		}
	}
	return "", ErrNotInstalled
}

// isOnPath reports whether the bare name "tmux" starts this program.
func isOnPath(program string) bool {
	path, err := exec.LookPath("tmux")
	return err == nil && path == program
}

// environFor returns the environment of a tmux call, with the program on PATH.
// The call may start the server, whose config file and plugins run "tmux".
func environFor(program string) []string {
	environ := LoginEnv(os.Environ())
	if isOnPath(program) {
		return environ
	}
	environ = slices.DeleteFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	return append(environ, "PATH="+strings.TrimSuffix(filepath.Dir(program)+":"+os.Getenv("PATH"), ":"))
}

// LoginEnv keeps what a login gives a person and drops the agent's own
// variables. A call may start the server, whose environment every later window
// of the person's would inherit.
func LoginEnv(environ []string) []string {
	var kept []string
	for _, entry := range environ {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "HOME", "USER", "LOGNAME", "PATH", "SHELL", "LANG", "LANGUAGE", "TZ", "TERM", "TERMINFO", "TERMINFO_DIRS",
			"TMPDIR", "TMUX_TMPDIR", "DISPLAY", "WAYLAND_DISPLAY", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS",
			"EDITOR", "VISUAL", "ZDOTDIR", "LD_LIBRARY_PATH", "__CF_USER_TEXT_ENCODING":
			kept = append(kept, entry)
		default:
			if strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_") {
				kept = append(kept, entry)
			}
		}
	}
	return kept
}
