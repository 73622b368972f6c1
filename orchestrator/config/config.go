// Package config reads every variable and setting that says how cuemux runs.
// Variables are read once, by [Load]. The settings file is read at each use, so
// that an edit applies at once.
package config

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"cuemux/panes/pool"
	"cuemux/panes/tmux"
	"cuemux/store"
)

// Backend says where commands run.
type Backend string

// The backends. Auto is tmux where it works, else the direct pty.
const (
	Auto Backend = "auto"
	Tmux Backend = "tmux"
	PTY  Backend = "pty"
)

// ParseBackend reads the value of --backend or CUEMUX_BACKEND.
func ParseBackend(text string) (Backend, error) {
	switch backend := Backend(strings.ToLower(text)); backend {
	case Auto, Tmux, PTY:
		return backend, nil
	}
	return "", fmt.Errorf("%q is not a backend; use auto, tmux or pty", text)
}

// Config is what the environment says about how to run.
type Config struct {
	Home store.Home
	// Database is the memory's file, or empty for the one in Home.
	Database string
	// Project is the folder that this process works for.
	Project string
	// ProjectNamed means that --project gave it, and not the current folder.
	ProjectNamed bool
	Preset       Preset
	// MaxWait is --max-wait: if not 0, no call waits longer.
	MaxWait time.Duration
	// Server means that this process serves many calls. It is false in one that runs at most one
	// command.
	Server bool
	// Host is the name by which the caller knows this machine, or "" if it is the caller's own.
	Host string
	// ReadOnly means that this process only watches, and marks no output as read.
	ReadOnly bool
	// SettingsPath is the file that Settings reads, and Sandbox, if set,
	// overrides its mode.
	SettingsPath string
	Sandbox      SandboxMode
	Backend      Backend
	Tmux         tmux.Server
	// Session and Shell are empty unless the user chose them.
	Session, Shell string
	// DefaultTimeout and MaxTimeout are 0 unless the user chose them.
	DefaultTimeout, MaxTimeout time.Duration
	// StandsBy means that this process borrows its runner from a standby process, as `cuemux run`
	// does, or is that process.
	StandsBy bool
	// StuckAfter is how long a command without a deadline may show no sign of life.
	StuckAfter time.Duration
	Limits     Limits
	// NoITerm turns the iTerm2 bridge off.
	NoITerm bool
	// AgentsPath is the file with the user's agent profiles, and REPLKinds their own kinds of REPL.
	AgentsPath, REPLKinds string
	// HostTimeout is how long a host may send nothing before it counts as dead.
	HostTimeout time.Duration
	Notices     pool.Notices
	// Problems names each variable whose value was unusable and so ignored.
	Problems []string
}

// Limits bounds what tasks may use.
type Limits struct {
	LiveTasks           int64
	LogBytes, KeepBytes int64
	KeepFor             time.Duration
	// IdleSession is how long an unused tmux session stays.
	IdleSession time.Duration
}

// Load reads the environment. A bad value never stops cuemux: the default
// applies, and Problems says so.
func Load() (Config, error) {
	c := Config{
		Backend:     Auto,
		REPLKinds:   os.Getenv("TMUX_REPL_KINDS"),
		Notices:     pool.Notices{After: time.Minute},
		HostTimeout: 15 * time.Second,
		Preset:      Agent,
		Session:     getenv("CUEMUX_SESSION"),
		Shell:       getenv("CUEMUX_SHELL"),
		StuckAfter:  600 * time.Second,
		Limits:      Limits{LiveTasks: 256, LogBytes: 256 << 20, KeepBytes: 2 << 30, KeepFor: 7 * 24 * time.Hour, IdleSession: 10 * time.Minute},
	}
	home, err := envPath("CUEMUX_HOME", "~/.local/state/cuemux")
	if err != nil {
		return c, err
	}
	c.Home = store.Home(home)
	if c.Database, err = envPath("ALAN_DB_PATH", ""); err != nil {
		return c, err
	}
	if c.SettingsPath, err = envPath("CUEMUX_CONFIG", "~/.config/cuemux/config.toml"); err != nil {
		c.Problems = append(c.Problems, "no settings file is read: "+err.Error())
	}
	c.AgentsPath, _ = envPath("CUEMUX_AGENTS", "~/.config/cuemux/agents.toml") // without a HOME there is no such file
	// os.Getwd would trust PWD, which on macOS has the case that the person typed. Git and the
	// clients report the kernel's name for the folder.
	if c.Project, err = syscall.Getwd(); err != nil {
		return c, fmt.Errorf("the current folder is unusable (%w); start cuemux in one that exists", err)
	}
	if c.Tmux.Socket, err = envPath("CUEMUX_TMUX_SOCKET", ""); err != nil {
		return c, err
	} else if c.Tmux.Socket == "" {
		c.Tmux = tmux.Locate()
	}
	setting(&c, "CUEMUX_PRESET", &c.Preset, ParsePreset)
	setting(&c, "CUEMUX_BACKEND", &c.Backend, ParseBackend)
	setting(&c, "CUEMUX_HOST_TIMEOUT", &c.HostTimeout, parseHostTimeout)
	setting(&c, "CUEMUX_NOTIFY", &c.Notices.Off, parseOff)
	setting(&c, "CUEMUX_NOTIFY_AFTER", &c.Notices.After, parseDelay)
	setting(&c, "CUEMUX_ITERM", &c.NoITerm, parseOff)
	setting(&c, "CUEMUX_STUCK_AFTER", &c.StuckAfter, parseTime)
	setting(&c, "NEVERHANG_TIMEOUT_DEFAULT", &c.DefaultTimeout, parseTime)
	setting(&c, "NEVERHANG_TIMEOUT_MAX", &c.MaxTimeout, parseTime)
	setting(&c, "CUEMUX_MAX_TASKS", &c.Limits.LiveTasks, parseAmount)
	setting(&c, "CUEMUX_MAX_LOG", &c.Limits.LogBytes, parseAmount)
	setting(&c, "CUEMUX_KEEP_SIZE", &c.Limits.KeepBytes, parseAmount)
	setting(&c, "CUEMUX_KEEP_FOR", &c.Limits.KeepFor, parseTime)
	setting(&c, "CUEMUX_IDLE_SESSION", &c.Limits.IdleSession, parseTime)
	return c, nil
}

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func setting[T any](c *Config, name string, into *T, parse func(string) (T, error)) {
	text := getenv(name)
	if text == "" {
		return
	}
	value, err := parse(text)
	if err != nil {
		c.Problems = append(c.Problems, fmt.Sprintf("%s: %v (using the default)", name, err))
		return
	}
	*into = value
}
