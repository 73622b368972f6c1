// Package settings reads the user's config.toml.
//
// It promises that a change to the file applies at the next read, that a file
// which is being saved is waited for, and that a
// file with a mistake gives no settings at all: the error lists each mistake
// with its line.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"cuemux/store/checkpoint"
	"cuemux/store/textfile"
)

// File is the settings. Its slices and maps are shared, and must not be changed.
type File struct {
	// Path is where the file is, or would be.
	Path        string
	Rules       Rules
	Sandbox     Sandbox
	Hosts       map[string]Host
	Notify      Notify
	Environment Environment
	Undo        Undo
	Secrets     Secrets
}

// Rules holds patterns of commands.
type Rules struct{ Deny, Ask []string }

// Sandbox says how commands are confined.
type Sandbox struct {
	Mode SandboxMode
	// Write and Hide hold paths as they were written.
	Write, Hide []string
	// Network is nil unless it is set.
	Network *bool
}

// IsOn reports whether the settings confine commands, whatever the client does.
func (s Sandbox) IsOn() bool {
	if s.Mode == SandboxDefault {
		return len(s.Write) > 0 || len(s.Hide) > 0 || s.Network != nil
	}
	return s.Mode != SandboxOff
}

// SandboxMode says which sandbox commands run in.
type SandboxMode string

// The sandbox modes. The default follows the client.
const (
	SandboxDefault SandboxMode = ""
	SandboxOff     SandboxMode = "off"
	SandboxProject SandboxMode = "project"
	SandboxClient  SandboxMode = "client"
)

// ParseSandboxMode reads the value of --sandbox or of the key mode.
func ParseSandboxMode(text string) (SandboxMode, error) {
	switch mode := SandboxMode(text); mode {
	case SandboxOff, SandboxProject, SandboxClient:
		return mode, nil
	}
	return "", fmt.Errorf("%.40q is not a sandbox mode; use off, project or client", text)
}

// Host is another machine. It has either SSH or Command.
type Host struct {
	// SSH is an OpenSSH destination.
	SSH string
	// Command is a prefix that runs a program there, with stdin and stdout.
	Command []string
	Dir     string
}

// Notify says how a person is told that they are needed.
type Notify struct {
	Command       []string
	Desktop, Tmux bool
}

// Environment says what commands get from the person's own shell.
type Environment struct{ Login bool }

// Secrets says what is masked. Show names the variables that are not.
type Secrets struct {
	Mask bool
	Show []string
}

func defaults(path string) File {
	return File{
		Path:        path,
		Notify:      Notify{Desktop: true, Tmux: true},
		Environment: Environment{Login: true},
		Undo:        Undo{Enabled: true, Limits: checkpoint.DefaultLimits},
		Secrets:     Secrets{Mask: true},
	}
}

// latest spares Load from parsing a text that it has parsed before. Comparing
// texts, unlike comparing times, misses no quick edit.
var latest struct {
	sync.Mutex
	text []byte
	file File
	err  error
}

// Load returns the settings in a file. With an empty path or no such file they
// are the defaults, as they are beside an error.
func Load(path string) (File, error) {
	text, err := read(path)
	if err != nil {
		return defaults(path), fmt.Errorf("the settings file cannot be read: %w", err)
	}
	if len(text) == 0 {
		return defaults(path), nil
	}
	latest.Lock()
	defer latest.Unlock()
	if latest.file.Path != path || !bytes.Equal(latest.text, text) {
		latest.text = text
		latest.file, latest.err = Parse(path, text)
	}
	return latest.file, latest.err
}

func read(path string) ([]byte, error) {
	const maxSize = 1 << 20
	if path == "" || path == os.DevNull {
		return nil, nil
	}
	text, err := textfile.ReadSaved(path, maxSize)
	if !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	if target, err := os.Readlink(path); err == nil { // its rules must not lapse unnoticed
		return nil, fmt.Errorf("%s is a link to %s, which does not exist", path, target)
	}
	return nil, nil
}
