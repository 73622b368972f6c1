package config

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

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
	// DefaultTimeout is 0 unless the user chose one.
	DefaultTimeout, MaxTimeout time.Duration
	Limits                     Limits
	// NoITerm turns the iTerm2 bridge off.
	NoITerm bool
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

// LoadConfig reads the environment. A bad value never stops cuemux: the default
// applies, and Problems says so.
func LoadConfig() (Config, error) {
	c := Config{
		Backend:    Auto,
		Preset:     Agent,
		Session:    getenv("CUEMUX_SESSION"),
		Shell:      getenv("CUEMUX_SHELL"),
		MaxTimeout: 600 * time.Second,
		Limits:     Limits{LiveTasks: 256, LogBytes: 256 << 20, KeepBytes: 2 << 30, KeepFor: 7 * 24 * time.Hour, IdleSession: 10 * time.Minute},
	}
	home, err := EnvPath("CUEMUX_HOME", "~/.local/state/cuemux")
	if err != nil {
		return c, err
	}
	c.Home = store.Home(home)
	if c.Database, err = EnvPath("ALAN_DB_PATH", ""); err != nil {
		return c, err
	}
	if c.SettingsPath, err = EnvPath("CUEMUX_CONFIG", "~/.config/cuemux/config.toml"); err != nil {
		c.Problems = append(c.Problems, "no settings file is read: "+err.Error())
	}
	if c.Project, err = os.Getwd(); err == nil {
		c.Project, err = filepath.EvalSymlinks(c.Project)
	}
	if err != nil {
		return c, fmt.Errorf("the current folder is unusable (%w); start cuemux in one that exists", err)
	}
	if c.Tmux.Socket, err = EnvPath("CUEMUX_TMUX_SOCKET", ""); err != nil {
		return c, err
	} else if c.Tmux.Socket == "" {
		c.Tmux = tmux.Locate()
	}
	setting(&c, "CUEMUX_PRESET", &c.Preset, ParsePreset)
	setting(&c, "CUEMUX_BACKEND", &c.Backend, ParseBackend)
	setting(&c, "CUEMUX_ITERM", &c.NoITerm, parseOff)
	setting(&c, "NEVERHANG_TIMEOUT_DEFAULT", &c.DefaultTimeout, parseTime)
	setting(&c, "NEVERHANG_TIMEOUT_MAX", &c.MaxTimeout, parseTime)
	setting(&c, "CUEMUX_MAX_TASKS", &c.Limits.LiveTasks, parseAmount)
	setting(&c, "CUEMUX_MAX_LOG", &c.Limits.LogBytes, parseAmount)
	setting(&c, "CUEMUX_KEEP_SIZE", &c.Limits.KeepBytes, parseAmount)
	setting(&c, "CUEMUX_KEEP_FOR", &c.Limits.KeepFor, parseTime)
	setting(&c, "CUEMUX_IDLE_SESSION", &c.Limits.IdleSession, parseTime)
	return c, nil
}

// EnvPath returns the absolute path in a variable, or fallback. It expands a
// leading "~", which an MCP client's config file passes on as it stands.
func EnvPath(name, fallback string) (string, error) {
	path := getenv(name)
	if path == "" {
		path = fallback
	}
	if path == "" {
		return "", nil
	}
	path, err := expandHome(path)
	if err != nil {
		return "", fmt.Errorf("%w; set HOME, or give %s a full path", err, name)
	}
	return filepath.Abs(path)
}

func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return home + path[1:], err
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

// ParseSeconds reads a time that is not negative: "90", "1.5", "90s", "2m", "7d".
func ParseSeconds(text string) (time.Duration, error) {
	const longest = 100 * 365 * 24 * time.Hour
	number, unit := text, time.Second
	if days, ok := strings.CutSuffix(text, "d"); ok {
		number, unit = days, 24*time.Hour
	}
	count, err := strconv.ParseFloat(number, 64)
	d := time.Duration(max(-1, min(count*float64(unit), float64(longest))))
	if err != nil {
		d, err = time.ParseDuration(text)
	}
	switch {
	case err != nil || math.IsNaN(count):
		return 0, fmt.Errorf("%.40q is not a time; give seconds, such as 90", text)
	case d < 0:
		return 0, fmt.Errorf("%.40s is negative; give 0 or more seconds", text)
	}
	return d, nil
}

func parseTime(text string) (time.Duration, error) {
	d, err := ParseSeconds(text)
	if err == nil && d == 0 {
		err = errors.New("the time must be above 0")
	}
	return d, err
}

func parseOff(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "off", "0", "false", "no":
		return true, nil
	case "on", "1", "true", "yes":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither on nor off", text)
}

// parseAmount reads a positive count, with an optional K, M or G (powers of 1024).
func parseAmount(text string) (int64, error) {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
	scale := 1.0
	for i, unit := range []string{"K", "M", "G"} {
		if digits, ok := strings.CutSuffix(number, unit); ok {
			number, scale = digits, math.Pow(1024, float64(i+1))
		}
	}
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if amount := count * scale; err == nil && amount >= 1 && amount < 1<<60 {
		return int64(amount), nil
	}
	return 0, fmt.Errorf("%q is not an amount above 0, such as 64 or 256MB", text)
}
