package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"

	"cuemux/cmd/dev/desktop"
)

// eventError is the failure of an Apple event.
type eventError struct {
	number  int
	message string
}

func (e eventError) Error() string { return fmt.Sprintf("%s (%d)", e.message, e.number) }

var (
	errNoObject      = eventError{-1728, "Can't get object."}
	errInvalidIndex  = eventError{-1719, "Invalid index."}
	errNotUnderstood = eventError{-1708, "Message not understood."}
	errParameter     = eventError{-1701, "Parameter is missing."}
)

const (
	systemEvents = "System Events"
	// eventLimit is how long macOS waits for an answer.
	eventLimit = 2 * time.Minute
)

// application is the script's Application().
func (m *mac) application(name string) goja.Value {
	var class string
	m.local(func(s *desktop.State) error {
		switch {
		case name == desktop.ITerm && !s.NotInstalled:
			class = "application"
		case name == systemEvents:
			class = systemEvents
		case name == desktop.Browser:
			class = "other application"
		default:
			return eventError{-2700, "Application can't be found."}
		}
		return nil
	})
	return m.specifier(specifier{app: name, class: class, resolve: func(s *desktop.State) (any, error) { return s, nil }})
}

// currentApplication is osascript itself, of which only notifications are modelled.
func (m *mac) currentApplication() *goja.Object {
	app := m.NewObject()
	_ = app.Set("displayNotification", func(text string, options map[string]any) {
		title, titled := options["withTitle"].(string)
		if additions := app.Get("includeStandardAdditions"); additions == nil || !additions.ToBoolean() {
			m.throw(errNotUnderstood)
		} else if !titled || len(options) > 1 {
			m.throw(errParameter)
		}
		m.local(func(s *desktop.State) error { s.Notifications = append(s.Notifications, title+"\n"+text); return nil })
	})
	return app
}

// builtIn returns what every application object answers without its dictionary
// and without permission, or nil.
func (m *mac) builtIn(app, name string) any {
	switch name {
	case "running":
		return func() (running bool) {
			m.local(func(s *desktop.State) error { running = app != desktop.ITerm || !s.NotRunning; return nil })
			return running
		}
	case "activate":
		return func() {
			m.local(func(s *desktop.State) error { launch(s, app); s.Activate(app); return nil })
		}
	}
	return nil
}

// send is one Apple event. The desktop may change between any two.
func (m *mac) send(app, event string, handle func(*desktop.State) error) {
	for deadline := time.Now().Add(eventLimit); ; time.Sleep(50 * time.Millisecond) {
		held := false
		m.local(func(s *desktop.State) error {
			launch(s, app)
			s.Interrupt(event)
			held = s.Hung && app == desktop.ITerm || s.PauseAt != "" && s.PauseAt == event
			s.Paused = held
			switch {
			case slices.Contains(s.Denied, app):
				return eventError{-1743, "Not authorized to send Apple events."}
			case held && time.Now().After(deadline):
				return eventError{-1712, "AppleEvent timed out."}
			case held:
				return nil
			}
			s.Events++
			return handle(s)
		})
		if !held {
			return
		}
	}
}

func launch(s *desktop.State, app string) {
	if app == desktop.ITerm && s.NotRunning {
		s.NotRunning = false
		s.Launches++
	}
}

// local runs a step on the desktop, and throws its error into the script.
func (m *mac) local(step func(*desktop.State) error) {
	if err := m.desktop.Update(step); err != nil {
		m.throw(err)
	}
}

func (m *mac) throw(err error) {
	failure, ok := errors.AsType[eventError](err)
	if !ok {
		failure = eventError{-10000, err.Error()}
	}
	thrown, _ := m.New(m.Get("Error"), m.ToValue(failure.message))
	_ = thrown.Set("errorNumber", failure.number)
	panic(thrown)
}
