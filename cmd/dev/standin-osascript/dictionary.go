package main

import (
	"slices"
	"strings"

	"cuemux/cmd/dev/desktop"
)

// class is a class of a scripting dictionary, under the dictionary's own terms.
type class struct {
	elements   map[string]func(object any) any
	properties map[string]property
	commands   map[string]command
}

type property struct {
	class string // "" for a plain value
	get   func(s *desktop.State, object any) (any, error)
	set   func(object any, value string)
}

type command struct {
	parameters []string
	run        func(s *desktop.State, object any, given parameters) (any, error)
}

type parameters map[string]any

// direct names a command's direct parameter.
const direct = ""

type (
	state   = desktop.State
	window  = desktop.Window
	tab     = desktop.Tab
	session = desktop.Session
)

// dictionary is the part of iTerm2.sdef (3.7, August 2026) that the bridge
// needs, and two terms of System Events.
var dictionary = map[string]class{
	"application": {
		elements: map[string]func(any) any{"window": func(s any) any { return list(s.(*state).Windows) }},
		properties: map[string]property{
			"version":   value(func(*state) any { return "3.7.0" }),
			"frontmost": value(func(s *state) any { return s.Front == desktop.ITerm }),
			"current window": object("window", func(s *state) any {
				if w := s.CurrentWindow(); w != nil {
					return w
				}
				return nil
			}),
		},
		commands: map[string]command{"create window with default profile": does(createWindow, "command")},
	},
	"window": {
		elements: map[string]func(any) any{"tab": func(w any) any {
			if len(w.(*window).Tabs) == 0 {
				return nil
			}
			return list(w.(*window).Tabs)
		}},
		properties: map[string]property{
			"id":              value(func(w *window) any { return int64(w.ID) }),
			"current session": object("session", func(w *window) any { return w.CurrentSession() }),
		},
		commands: map[string]command{
			"select":                          acts((*state).Raise),
			"create tab with default profile": does(createTab, "command"),
		},
	},
	"tab": {
		elements:   map[string]func(any) any{"session": func(t any) any { return list(t.(*tab).Sessions) }},
		properties: map[string]property{"current session": object("session", func(t *tab) any { return t.CurrentSession() })},
		commands: map[string]command{"select": acts(func(s *state, t *tab) {
			w, _, _ := s.Find(t.CurrentSession().ID)
			w.Current = slices.Index(w.Tabs, t)
		})},
	},
	"session": {
		properties: map[string]property{
			"id":       value(func(s *session) any { return s.ID }),
			"tty":      value(func(s *session) any { return orNull(s.TTY) }),
			"rows":     value(func(s *session) any { return s.Rows }),
			"columns":  value(func(s *session) any { return s.Columns }),
			"contents": {get: contents},
			"name": {
				get: value(func(s *session) any { return s.Name }).get,
				set: func(o any, name string) { o.(*session).Name = name },
			},
		},
		commands: map[string]command{
			"select": acts(func(s *state, chosen *session) {
				_, t, _ := s.Find(chosen.ID)
				t.Current = slices.Index(t.Sessions, chosen)
			}),
			"close":        acts(func(s *state, closed *session) { s.Remove(closed.ID) }),
			"write":        does(write, "text", "newline"),
			"variable":     does(variable, "named"),
			"set variable": does(setVariable, "named", "to"),
		},
	},
	systemEvents: {
		properties: map[string]property{"UI elements enabled": value(func(s *state) any { return !s.NoAccessibility })},
		commands:   map[string]command{"key code": does(keyCode, direct)},
	},
}

func contents(s *state, of any) (any, error) {
	s.Scrollbacks++
	shown, err := s.Read(of.(*session))
	return fromTerminal(shown.Contents, err)
}

func write(s *state, to *session, given parameters) (any, error) {
	text, ok := given["text"].(string)
	if !ok {
		return nil, eventError{2, "Neither text nor contents of file was specified."}
	}
	if given["newline"] != false {
		text += "\r"
	}
	return fromTerminal("", s.Write(to, text))
}

func variable(s *state, of *session, given parameters) (any, error) {
	name, _ := given["named"].(string)
	if slices.Contains([]string{"pid", "tmuxRole", "tmuxWindowPane"}, name) || strings.HasPrefix(name, "user.") {
		return orNull(of.Variables[name]), nil
	}
	shown, err := s.Read(of)
	text, known := shown.Variables[name]
	if !known && err == nil { // iTerm2 would answer null, and a misspelling go unseen
		return nil, errParameter
	}
	return fromTerminal(text, err)
}

func setVariable(_ *state, of *session, given parameters) (any, error) {
	name, _ := given["named"].(string)
	text, ok := given["to"].(string)
	if !ok || !strings.HasPrefix(name, "user.") {
		return nil, eventError{3, "Only user variables may be set."}
	}
	of.Variables[name] = text
	return text, nil
}

func createWindow(s, _ *state, given parameters) (any, error) {
	started, err := start(s, given)
	if err != nil {
		return nil, err
	}
	s.Activate(desktop.ITerm)
	return s.AddWindow(started), nil
}

func createTab(s *state, w *window, given parameters) (any, error) {
	started, err := start(s, given)
	if err != nil {
		return nil, err
	}
	return s.AddTab(w, started), nil
}

// start takes only plain words: iTerm2's quoting and expansions are not modelled.
func start(s *state, given parameters) (*session, error) {
	line, _ := given["command"].(string)
	if line == "" || strings.ContainsAny(line, `\'"$~`) {
		return nil, errParameter
	}
	return s.Start(120, 40, "/", strings.Fields(line)...)
}

func keyCode(s, _ *state, given parameters) (any, error) {
	if s.NoAccessibility {
		return nil, eventError{1002, "osascript is not allowed to send keystrokes."}
	}
	if given[direct] != int64(36) { // Return is the only key of this keyboard
		return nil, errParameter
	}
	return nil, s.Press("\r")
}

// fromTerminal takes a terminal's failure for what it is: its program has just ended.
func fromTerminal(text string, err error) (any, error) {
	if err != nil {
		return nil, eventError{errNoObject.number, err.Error()}
	}
	return orNull(text), nil
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func list[T any](items []T) []any {
	all := make([]any, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}

func value[T any](get func(T) any) property { return object("", get) }

func object[T any](class string, get func(T) any) property {
	return property{class: class, get: func(_ *state, o any) (any, error) { return get(o.(T)), nil }}
}

func does[T any](run func(*state, T, parameters) (any, error), names ...string) command {
	return command{names, func(s *state, o any, given parameters) (any, error) { return run(s, o.(T), given) }}
}

func acts[T any](act func(*state, T)) command {
	return does(func(s *state, o T, _ parameters) (any, error) { act(s, o); return nil, nil })
}
