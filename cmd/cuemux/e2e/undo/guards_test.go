package undo_test

import (
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

func TestAReadOnlyServerOffersNoUndo(t *testing.T) {
	p := newProject(t, "echo 1 > a")
	id := p.run("rm a").ID
	if result, err := p.Serve("--read-only").Call(t.Context(), "zsh_undo", rig.Args{"task_id": id}); err == nil && !result.IsError {
		t.Errorf("it was carried out: %+v", result)
	}
	p.equal(p.person("ls"), "")
}

func TestRulesHoldForAnUndo(t *testing.T) {
	p := newProject(t, "mkdir locked; echo 1 > locked/a; echo 1 > b")
	id := p.run("rm locked/a b").ID
	asked := 0
	p.Client = p.ConnectAs(mcpclient.Identity{Name: "claude-code", Elicit: func(string) rig.Args {
		asked++
		return rig.Args{"action": "accept", "content": rig.Args{"approve": true}}
	}})
	p.Settings("[rules]\ndeny = ['cuemux undo *']")
	p.has(p.refusal(id, "b"), "denied")
	p.Settings("[rules]\nask = ['cuemux undo *']")
	if p.undo(id, "b"); asked != 1 {
		t.Errorf("the person was asked %d times", asked)
	}
}

func TestTheSandboxHoldsForAnUndo(t *testing.T) {
	rig.LinuxOnly(t, "it uses bubblewrap")
	p := newProject(t, "echo 1 > a; echo {} > .mcp.json")
	protected := p.run("rm .mcp.json").ID
	p.Settings("[sandbox]\nmode = 'project'")
	p.has(p.refusal(protected), "sandbox does not allow writing", ".mcp.json")
	reply := p.run("rm a; ! ls "+p.State+"/checkpoints/objects", "[files: deleted a; zsh_undo can undo it]")
	p.undo(reply.ID)
	p.equal(p.person("$CUEMUX undo "+protected+" >/dev/null; cat a .mcp.json"), "1\n{}\n")
}
