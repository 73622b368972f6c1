//go:build agents

package agents

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// stage is one agent's sandbox and model, and a server that conducts it.
type stage struct {
	program
	*rig.Client
	t      *testing.T
	box    *rig.Box
	model  *model
	target string
	jobs   int
}

// onEachProgram runs a test on Claude Code, Codex and Gemini.
func onEachProgram(t *testing.T, test func(t *testing.T, s *stage)) {
	on(t, []string{"claude", "codex", "gemini"}, test)
}

// onEachWorker also runs it on pi, opencode and Copilot CLI.
func onEachWorker(t *testing.T, test func(t *testing.T, s *stage)) {
	on(t, []string{"claude", "codex", "gemini", "pi", "opencode", "copilot"}, test)
}

// on runs a test on the named agents, one after another: each is heavy.
func on(t *testing.T, names []string, test func(t *testing.T, s *stage)) {
	for _, p := range slices.Concat(programs, otherPrograms) {
		if slices.Contains(names, p.name) {
			t.Run(p.name, func(t *testing.T) { test(t, newStage(t, p)) })
		}
	}
}

func newStage(t *testing.T, p program) *stage {
	bin := os.Getenv("CUEMUX_AGENTS_BIN")
	if bin == "" {
		t.Fatal("CUEMUX_AGENTS_BIN must name the folder with the agents' programs; `make test-agents` sets it")
	}
	s := &stage{program: p, t: t, model: newModel(t, p.dialect), box: rig.New(t)}
	s.box.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	s.box.Setenv("TMPDIR", s.box.Root)
	s.setServerEnv(nil)
	s.Client = s.box.Serve()
	t.Cleanup(func() {
		if screen, _ := s.box.TryTmux("capture-pane", "-p", "-t", s.target); t.Failed() {
			t.Logf("the screen:\n%s", strings.TrimSpace(screen))
		}
	})
	return s
}

// setServerEnv writes the agent's settings, with more variables, such as
// CUEMUX_PRESET, for the cuemux server that the agent itself will start.
func (s *stage) setServerEnv(more map[string]string) {
	env := map[string]string{"CUEMUX_HOME": s.box.State, "CUEMUX_TMUX_SOCKET": s.box.Socket}
	maps.Copy(env, more)
	s.configure(s.box, s.model.URL, env)
}

// useDaemon starts Codex as a person does, without the flag that tabs_spawn adds.
func (s *stage) useDaemon() {
	s.box.Write(s.box.Home+"/.config/cuemux/agents.toml", "[agents.codex]\nno_daemon = ''\n")
}

type dispatched struct {
	Dispatched, Verified, TimedOut bool
	TierUsed, Reason, State, Reply string
	Question                       struct{ Text string }
}

type spawned struct {
	Target, Runtime, State, Contents string
	Dispatch                         dispatched
}

func (s *stage) spawn(args rig.Args) spawned {
	s.t.Helper()
	args["command"] = s.command
	tab := rig.Decode[spawned](s.t, s.Text("tabs_spawn", args))
	s.target = tab.Target
	return tab
}

// start spawns the agent, which must come up idle.
func (s *stage) start() {
	s.t.Helper()
	if tab := s.spawn(rig.Args{}); tab.Runtime != s.name || tab.State != "idle" {
		s.t.Fatalf("%+v", tab)
	}
}

func (s *stage) resize(columns, rows int) {
	s.box.Tmux("resize-window", "-t", s.target, "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows))
	s.wait()
}

// job returns a word that no other message has.
func (s *stage) job() string {
	s.jobs++
	return fmt.Sprint("job-", s.jobs)
}

// dispatchCall has the agent make a tool call. Codex's sandbox is on, so a call that
// reaches outside it needs the person's yes.
func (s *stage) dispatchCall(text string, reachesOutside bool) {
	s.t.Helper()
	if s.name != "codex" || !reachesOutside {
		s.dispatch(text, 90, "idle")
		return
	}
	s.dispatch(text, 90, "blocked")
	s.Text("tabs_send_keystroke", rig.Args{"target": s.target, "key": "1", "wait": 90})
}

func (s *stage) try(text string, wait int) dispatched {
	s.t.Helper()
	return rig.Decode[dispatched](s.t, s.Try("tabs_dispatch", rig.Args{"target": s.target, "text": text, "wait": wait}).Text)
}

// dispatch sends a text that must be taken, and after which the agent must be in this state.
func (s *stage) dispatch(text string, wait int, state string) dispatched {
	s.t.Helper()
	d := s.try(text, wait)
	if !d.Dispatched || !d.Verified || d.TimedOut || d.State != state {
		s.t.Fatalf("dispatch of %.60q: %+v, want %s", text, d, state)
	}
	return d
}

func (s *stage) wait() (state, contents string) {
	s.t.Helper()
	type waited struct {
		Tabs []struct{ State, Contents string }
	}
	tab := rig.Decode[waited](s.t, s.Text("tabs_wait", rig.Args{"target": s.target, "timeout": 60})).Tabs[0]
	return tab.State, tab.Contents
}

func answerTo(job string) string { return "On it.\n\nFinished " + job }
