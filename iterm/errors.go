package iterm

import (
	"errors"
	"fmt"
	"strings"
)

const (
	askDoctor = "run `cuemux doctor --iterm`"
	// macOS grants a permission to the application at the top of the process tree.
	privacy = "in System Settings > Privacy & Security > "
	ourApp  = "the app that runs your agent"
)

// The ways in which a call fails.
var (
	ErrNoOsascript = errors.New("osascript is not on PATH, so iTerm2 is out of reach; " +
		"on a Mac add /usr/bin to PATH, and elsewhere use tmux")
	ErrNotRunning = errors.New("iTerm2 is not running, and cuemux never launches it; open iTerm2, or use tmux")
	ErrAutomation = errors.New("macOS denies Automation of iTerm2; " +
		privacy + "Automation, turn on iTerm under " + ourApp)
	ErrKeyAutomation = errors.New("macOS denies Automation of System Events, which presses keys; " +
		privacy + "Automation, turn on System Events under " + ourApp)
	ErrAccessibility = errors.New("macOS denies Accessibility, which pressing keys needs; " +
		privacy + "Accessibility, turn on " + ourApp)
	ErrClosed   = errors.New("the iTerm2 tab has been closed; list the tabs again")
	ErrNoAnswer = errors.New("iTerm2 gave no answer within 10 s, and may still act on the request; " +
		"look for a dialog that waits in iTerm2 or asks for permission")
	ErrGateway = errors.New("this iTerm2 tab runs tmux -CC, where a key would detach tmux; address one of its panes instead")
	ErrNoFocus = errors.New("the iTerm2 tab does not have the keyboard, so nothing was pressed; " +
		"unlock the screen or close what covers iTerm2, and try again")
)

// failure is an error as the script reports it: a kind of its own, or the
// number and message of an Apple event's error.
type failure struct {
	Kind    string `json:"kind"`
	Number  int    `json:"number"`
	Message string `json:"message"`
	App     string `json:"app"`
}

// Error numbers of macOS.
const (
	notRunning       = -600
	connectionLost   = -609
	eventTimedOut    = -1712
	notAuthorized    = -1743
	consentNeeded    = -1744
	keystrokesDenied = 1002
	assistiveDenied  = -25211
	// invalidIndex is also what System Events says for want of Accessibility.
	invalidIndex = -1719
)

func (f failure) err() error {
	switch f.Kind {
	case "not-running":
		return ErrNotRunning
	case "closed":
		return ErrClosed
	case "gateway":
		return ErrGateway
	case "no-focus":
		return ErrNoFocus
	case "no-tab":
		return errors.New("iTerm2 made no tab; unlock its window's layout, or bring another window forward")
	case "unsteady":
		return errors.New("iTerm2's tabs kept moving while they were read; try again")
	}
	keys := f.App == "System Events"
	switch f.Number {
	case notAuthorized, consentNeeded:
		if keys {
			return ErrKeyAutomation
		}
		return ErrAutomation
	case keystrokesDenied, assistiveDenied, invalidIndex:
		if keys {
			return ErrAccessibility
		}
	case notRunning, connectionLost:
		if !keys {
			return ErrNotRunning
		}
	case eventTimedOut:
		return ErrNoAnswer
	}
	return fmt.Errorf("%s failed with error %d (%s); %s", f.App, f.Number, strings.TrimSuffix(f.Message, "."), askDoctor)
}
