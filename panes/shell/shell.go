// Package shell starts a command as `SHELL -c` would, and learns how it ended.
//
// The command's text stays out of the shell's arguments, where `pgrep -f` would
// find it: launch.go says how. Only a command that has something to report or to
// load gets a hook (hook.go), through the file that its shell reads anyway.
// session.go carries state from command to command, and bridge.go lets one shell
// call the functions of the other. ahead.go starts a bash before its command is known.
package shell

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Shell is the path of a shell.
type Shell string

// Find returns the chosen shell or, with none chosen, bash, else zsh, else sh.
func Find(chosen string) (Shell, error) {
	candidates := []string{"bash", "zsh", "sh", "/bin/sh"}
	if chosen != "" {
		candidates = []string{chosen}
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			path, err = filepath.Abs(path)
			return Shell(path), err
		}
	}
	if chosen != "" {
		return "", fmt.Errorf("CUEMUX_SHELL is %q, which is no program; correct or unset it", chosen)
	}
	return "", errors.New("there is no zsh, bash or sh on PATH; install one")
}

// Dialect returns "zsh", "bash" or, for any other shell, "sh".
func (s Shell) Dialect() string {
	for _, dialect := range []string{"zsh", "bash"} {
		if strings.HasPrefix(filepath.Base(string(s)), dialect) {
			return dialect
		}
	}
	return "sh"
}

// Args returns the arguments with which the shell runs a command.
func (s Shell) Args(command string) []string {
	args := []string{"-c"}
	if s.Dialect() == "bash" {
		// With sshd's variables set, bash would read .bashrc and skip BASH_ENV.
		args = []string{"--norc", "-c"}
	}
	if strings.HasPrefix(command, "-") || strings.HasPrefix(command, "+") {
		args = append(args, "--")
	}
	return append(args, command)
}

// Quote makes text one word of any POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Word is Quote for people to read: it leaves a plain word as it is.
func Word(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%="
	if text != "" && text[0] != '=' && strings.Trim(text, plain) == "" {
		return text
	}
	return Quote(text)
}
