//go:build agents

package agents

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/internal/rig"
)

const dummyKey = "dummy-key-that-opens-nothing-0000"

// program is a real agent, with what it needs to start without a question.
type program struct {
	name, command string
	dialect       dialect
	// configure registers cuemux as an MCP server, and trusts the project folder.
	configure func(box *rig.Box, url string, serverEnv map[string]string)
}

var programs = []program{
	{"claude", "claude --permission-mode manual --allowedTools mcp__cuemux", anthropic{}, func(box *rig.Box, url string, env map[string]string) {
		box.Setenv("ANTHROPIC_BASE_URL", url)
		box.Setenv("ANTHROPIC_API_KEY", dummyKey)
		box.Write(box.Home+"/.claude.json", asJSON(object{
			"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{dummyKey[len(dummyKey)-20:]}},
			"projects":   object{box.Work: object{"hasTrustDialogAccepted": true}},
			"mcpServers": object{"cuemux": object{"command": box.Cuemux, "args": []string{"serve"}, "env": env}},
		}))
	}},
	{"codex", "codex", openAI{}, func(box *rig.Box, url string, env map[string]string) {
		box.Setenv("MOCK_KEY", dummyKey)
		config := fmt.Sprintf(`model = "mock"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses" }
projects.%q.trust_level = "trusted"
[mcp_servers.cuemux]
command = %q
args = ["serve"]
default_tools_approval_mode = "approve"
`, url, box.Work, box.Cuemux)
		for name, value := range env {
			config += fmt.Sprintf("env.%s = %q\n", name, value)
		}
		box.Write(box.Home+"/.codex/config.toml", config)
	}},
	{"gemini", "gemini", google{}, func(box *rig.Box, url string, env map[string]string) {
		box.Setenv("GOOGLE_GEMINI_BASE_URL", url)
		box.Setenv("GEMINI_API_KEY", dummyKey)
		box.Write(box.Home+"/.gemini/settings.json", asJSON(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "model": object{"name": "mock"},
			"mcpServers": object{"cuemux": object{"command": box.Cuemux, "args": []string{"serve"}, "env": env, "trust": true}},
		}))
		box.Write(box.Home+"/.gemini/trustedFolders.json", asJSON(object{box.Work: "TRUST_FOLDER"}))
	}},
}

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

// onEachProgram runs the agents one after another: each is heavy.
func onEachProgram(t *testing.T, test func(t *testing.T, s *stage)) {
	bin := os.Getenv("CUEMUX_AGENTS_BIN")
	if bin == "" {
		t.Fatal("CUEMUX_AGENTS_BIN must name the folder with claude, codex and gemini; `make test-agents` sets it")
	}
	for _, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			s := &stage{program: p, t: t, model: newModel(t, p.dialect), box: rig.New(t)}
			s.box.Setenv("PATH", bin+":"+os.Getenv("PATH"))
			s.box.Setenv("TMPDIR", s.box.Root)
			p.configure(s.box, s.model.URL, map[string]string{"CUEMUX_HOME": s.box.State, "CUEMUX_TMUX_SOCKET": s.box.Socket})
			s.Client = s.box.Serve()
			t.Cleanup(func() {
				if screen, _ := s.box.TryTmux("capture-pane", "-p", "-t", s.target); t.Failed() {
					t.Logf("the screen:\n%s", strings.TrimSpace(screen))
				}
			})
			test(t, s)
		})
	}
}

type dispatched struct {
	Dispatched, Verified, TimedOut bool
	TierUsed, Reason, State, Reply string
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
