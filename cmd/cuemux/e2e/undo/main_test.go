// Package undo_test checks checkpoints, diffs and undo through the built binary.
package undo_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// project is a sandbox with a server that has the default settings.
type project struct {
	*rig.Box
	*rig.Client
	t *testing.T
}

func newProject(t *testing.T, setUp string) *project {
	t.Parallel()
	p := &project{Box: rig.New(t), t: t}
	p.Write(p.Home+"/.gitconfig", "[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n")
	p.person(setUp)
	p.Client = p.Serve()
	return p
}

// person runs a script outside cuemux, in the project.
func (p *project) person(script string) string {
	p.t.Helper()
	cmd := p.Command("sh", "-ec", script)
	cmd.Env = append(cmd.Env, "CUEMUX="+rig.Program(p.t, "cmd/cuemux"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

// run runs a command that must succeed, and whose notes must hold all that is wanted.
func (p *project) run(command string, notes ...string) rig.Reply {
	p.t.Helper()
	reply := p.Zsh(command)
	if reply.Fields["exit"] != "0" {
		p.t.Fatalf("%s: %+v", command, reply)
	}
	p.has(reply.Notes, notes...)
	return reply
}

type undone struct {
	Message string `json:"message"`
	ID      string `json:"task_id"`
}

func (p *project) undo(id string, paths ...string) undone {
	p.t.Helper()
	return rig.Decode[undone](p.t, p.Text("zsh_undo", rig.Args{"task_id": id, "paths": paths}))
}

func (p *project) refusal(id string, paths ...string) string {
	p.t.Helper()
	was := picture(p.Work)
	text := p.Fails("zsh_undo", rig.Args{"task_id": id, "paths": paths})
	p.is(was)
	return text
}

func (p *project) has(text string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (p *project) equal(got, want string) {
	p.t.Helper()
	if got != want {
		p.t.Errorf("got  %q\nwant %q", got, want)
	}
}

// picture describes all that is in a folder, but for git's own files.
func picture(dir string) map[string]string {
	seen := map[string]string{}
	for path, info := range rig.Files(dir) {
		if !strings.Contains(path+"/", "/.git/") {
			target, _ := os.Readlink(path)
			content, _ := os.ReadFile(path)
			seen[path] = fmt.Sprintf("%v %q %q", info.Mode(), target, content)
		}
	}
	return seen
}

func (p *project) is(want map[string]string) {
	p.t.Helper()
	if got := picture(p.Work); !maps.Equal(got, want) {
		p.t.Fatalf("the project is\n%v\nand should be\n%v", got, want)
	}
}

func (p *project) waitForFile(name string) {
	p.t.Helper()
	rig.Eventually(p.t, func() error {
		_, err := os.Lstat(p.Work + "/" + name)
		return err
	})
}
