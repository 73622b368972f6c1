// Package conductor tests the tabs_* tools against real terminals, real shells
// and the stand-in agent. A test in onEachBackend runs once for each terminal
// program in terminals.
package conductor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// terminal is a terminal program, as a person uses it.
type terminal interface {
	// open runs a command line of sh in a new tab, in the project folder, and returns its target.
	open(label, command string) string
	// typeIn types text into a tab.
	typeIn(target, text string)
	// screen returns a tab's text.
	screen(target string) string
	close(target string)
	// focused returns the target of the tab in front.
	focused() string
}

// terminals sets up each backend in a sandbox, before the server starts.
var terminals = map[string]func(*testing.T, *rig.Box) terminal{
	"tmux":  newTmux,
	"iterm": newITerm,
}

// stage is one test's terminal program and server.
type stage struct {
	terminal
	*rig.Client
	t       *testing.T
	box     *rig.Box
	backend string
}

func newStage(t *testing.T, backend string) *stage {
	t.Helper()
	t.Parallel()
	return setStage(t, backend)
}

func setStage(t *testing.T, backend string) *stage {
	t.Helper()
	box := rig.New(t)
	standin := rig.Program(t, "cmd/dev/standin-agent")
	for _, name := range []string{"claude", "codex", "gemini", "mystery"} {
		if err := os.Symlink(standin, filepath.Join(box.Bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	s := &stage{terminal: terminals[backend](t, box), t: t, box: box, backend: backend}
	s.Client = box.Serve()
	return s
}

func onEachBackend(t *testing.T, test func(t *testing.T, s *stage)) {
	t.Parallel()
	for backend := range terminals {
		t.Run(backend, func(t *testing.T) { test(t, newStage(t, backend)) })
	}
}

// onEachAgent runs a test with a ready stand-in for each of the three agents.
func onEachAgent(t *testing.T, test func(t *testing.T, s *stage, a *agent)) {
	t.Parallel()
	for _, name := range []string{"claude", "codex", "gemini"} {
		t.Run(name, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, s *stage) { test(t, s, s.agent(name)) })
		})
	}
}

// with returns the stage as another server sees it.
func (s *stage) with(client *rig.Client) *stage {
	other := *s
	other.Client = client
	return &other
}

type tabEntry struct {
	Window, Tab                                      int
	Label, TTY, Runtime, Target, Backend, State, Cwd string
	ResumeUUID                                       *string
	Self                                             bool
}

type dispatched struct {
	Dispatched, Verified, TimedOut               bool
	TierUsed, FallbackPath, Reason, State, Reply string
	Question                                     struct {
		Text    string
		Options []string
	}
}

type waited struct {
	TimedOut bool
	Tabs     []struct {
		Target, State, Contents string
		Done                    bool
	}
}

func (s *stage) tabs() []tabEntry {
	s.t.Helper()
	return rig.Decode[[]tabEntry](s.t, s.Text("tabs_list", nil))
}

func (s *stage) tab(target string) tabEntry {
	s.t.Helper()
	tabs := s.tabs()
	if at := slices.IndexFunc(tabs, func(e tabEntry) bool { return e.Target == target }); at >= 0 {
		return tabs[at]
	}
	return tabEntry{}
}

// awaitTab waits until the listing gives the tab this runtime and state.
func (s *stage) awaitTab(target, runtime, state string) (entry tabEntry) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		if entry = s.tab(target); entry.Runtime != runtime || entry.State != state {
			return fmt.Errorf("%s is not %s and %s: %+v\n%s", target, runtime, state, entry, s.screen(target))
		}
		return nil
	})
	return entry
}

func (s *stage) awaitScreen(target, text string) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		if screen := s.screen(target); !strings.Contains(screen, text) {
			return fmt.Errorf("%s does not show %q:\n%s", target, text, screen)
		}
		return nil
	})
}

// shell opens a tab with bash at its prompt.
func (s *stage) shell(label string) string {
	s.t.Helper()
	target := s.open(label, "PS1='$ ' exec bash --norc --noprofile")
	s.awaitTab(target, "shell", "idle")
	return target
}

func merged(args rig.Args, more []rig.Args) rig.Args {
	for _, m := range more {
		for name, value := range m {
			args[name] = value
		}
	}
	return args
}

// dispatch sends a text that must be taken.
func (s *stage) dispatch(target, text string, more ...rig.Args) dispatched {
	s.t.Helper()
	result := s.Try("tabs_dispatch", merged(rig.Args{"target": target, "text": text}, more))
	d := rig.Decode[dispatched](s.t, result.Text)
	if result.IsError || !d.Dispatched || !d.Verified || d.TimedOut {
		s.t.Fatalf("dispatch of %.80q: %.500s\n%s", text, result.Text, s.screen(target))
	}
	return d
}

// ask dispatches a text and returns the reply.
func (s *stage) ask(target, text string) string {
	s.t.Helper()
	return s.dispatch(target, text, rig.Args{"wait": 60}).Reply
}

// refused dispatches a text that must be refused, for a reason with these words.
func (s *stage) refused(target, text, words string, more ...rig.Args) {
	s.t.Helper()
	d := rig.Decode[dispatched](s.t, s.Fails("tabs_dispatch", merged(rig.Args{"target": target, "text": text}, more)))
	if d.Dispatched || d.TierUsed != "refused" || d.FallbackPath != "" || !strings.Contains(d.Reason, words) {
		s.t.Fatalf("dispatch of %.80q: %+v, want a refusal with %q", text, d, words)
	}
}

func (s *stage) wait(args rig.Args) waited {
	s.t.Helper()
	return rig.Decode[waited](s.t, s.Text("tabs_wait", merged(rig.Args{"timeout": 60}, []rig.Args{args})))
}

// agent is a stand-in agent in a tab.
type agent struct {
	t                 *testing.T
	name, target, log string
}

// newAgent returns an agent that is yet to start, and its command line.
func (s *stage) newAgent(name string, flags ...string) (*agent, string) {
	s.t.Helper()
	log, err := os.CreateTemp(s.box.Root, "log")
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	return &agent{t: s.t, name: name, log: log.Name()}, name + " " + strings.Join(flags, " ") + " --log " + log.Name()
}

// agent starts a stand-in and waits until it is idle.
func (s *stage) agent(name string, flags ...string) *agent {
	s.t.Helper()
	a, command := s.newAgent(name, flags...)
	a.target = s.open(name, "exec "+command)
	s.awaitTab(a.target, name, "idle")
	return a
}

// events returns the texts of the events of one kind that the agent has logged.
func (a *agent) events(kind string) (texts []string) {
	a.t.Helper()
	data, err := os.ReadFile(a.log)
	if err != nil {
		a.t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var e struct{ Event, Text string }
		if json.Unmarshal([]byte(line), &e) == nil && e.Event == kind {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

// saw checks that the agent's events of one kind are exactly these.
func (a *agent) saw(kind string, want ...string) {
	a.t.Helper()
	if got := a.events(kind); !slices.Equal(got, want) {
		a.t.Fatalf("%s events of %s:\n got %.200q\nwant %.200q", kind, a.name, got, want)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in %.2000q", part, text)
		}
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
