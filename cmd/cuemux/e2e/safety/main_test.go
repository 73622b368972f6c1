// Package safety_test checks the rules, approval and the sandbox through the
// built binary, on files, sockets and loopback servers of its own.
package safety_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func TestMain(m *testing.M) { rig.Main(m) }

const someRules = `[rules]
deny = ["ship prod *"]
ask = ["ship stage *"]
`

// newBox has these settings, and a program `ship` that logs each run in the project.
func newBox(t *testing.T, settings string) *rig.Box {
	box := rig.New(t)
	prepare(box, settings)
	return box
}

func prepare(box *rig.Box, settings string) {
	box.Settings(settings)
	box.Write(box.Bin+"/ship", "#!/bin/sh\necho \"$*\" >> "+box.Work+"/shipped\necho \"shipped $*\"\n")
	box.Write(box.Root+"/tmp/.keep", "")
	box.Setenv("TMPDIR", box.Root+"/tmp")
}

// wantShipped waits until exactly these runs are logged.
func wantShipped(t *testing.T, box *rig.Box, runs ...string) {
	t.Helper()
	rig.Eventually(t, func() error {
		log, _ := os.ReadFile(box.Work + "/shipped")
		if got, want := strings.TrimSpace(string(log)), strings.Join(runs, "\n"); got != want {
			return fmt.Errorf("ship ran with %q, not %q", got, want)
		}
		return nil
	})
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// succeeds runs a command that must exit with 0.
func succeeds(t *testing.T, client *rig.Client, command string, more ...rig.Args) rig.Reply {
	t.Helper()
	reply := client.Zsh(command, more...)
	if reply.Fields["exit"] != "0" {
		t.Fatalf("%s: %+v", command, reply)
	}
	return reply
}

// shellPane opens a person's bash, and waits for its prompt.
func shellPane(box *rig.Box) string {
	pane := openPane(box, "env PS1='ready$ ' bash --norc")
	box.WaitForScreen(pane, "ready$")
	return pane
}

func openPane(box *rig.Box, command string) string {
	return box.Tmux("new-session", "-d", "-x", "120", "-y", "40", "-c", box.Work, "-P", "-F", "#{pane_id}", "exec "+command)
}

// outside runs a script as the person, in the project.
func outside(t *testing.T, box *rig.Box, script string) string {
	t.Helper()
	out, err := box.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

// person answers a client's forms.
type person struct {
	mu        sync.Mutex
	answer    rig.Args
	questions []string
}

var (
	allows    = rig.Args{"action": "accept", "content": rig.Args{"approve": true}}
	unticks   = rig.Args{"action": "accept", "content": rig.Args{"approve": false}}
	declines  = rig.Args{"action": "decline"}
	dismisses = rig.Args{"action": "cancel"}
)

func withPerson(box *rig.Box, flags ...string) (*rig.Client, *person) {
	p := &person{answer: declines}
	return box.ConnectAs(mcpclient.Identity{Name: "forms", Elicit: func(question string) rig.Args {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.questions = append(p.questions, question)
		return p.answer
	}}, flags...), p
}

func (p *person) will(answer rig.Args) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answer = answer
}

// wasAsked returns the one question since the last call.
func (p *person) wasAsked(t *testing.T) string {
	t.Helper()
	questions := p.take()
	if len(questions) != 1 {
		t.Fatalf("the person was asked %d times: %q", len(questions), questions)
	}
	return questions[0]
}

func (p *person) take() (questions []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	questions, p.questions = p.questions, nil
	return questions
}

var attachHint = regexp.MustCompile("cuemux attach ([0-9a-f]+)")

// askingTask returns the task that a failed call says holds its question.
func askingTask(t *testing.T, failure string) string {
	t.Helper()
	found := attachHint.FindStringSubmatch(failure)
	if found == nil {
		t.Fatalf("no task is named in %s", failure)
	}
	return found[1]
}
