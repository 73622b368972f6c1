package undo_test

import (
	"strings"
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
	p.Write(".claude/settings.json", `{"permissions": {"deny": ["Edit(/locked/**)"]}}`)
	asked := 0
	p.Client = p.ConnectAs(mcpclient.Identity{Name: "claude-code", Elicit: func(string) rig.Args {
		asked++
		return rig.Args{"action": "accept", "content": rig.Args{"approve": true}}
	}})
	p.has(p.refusal(id), "denied", "Edit(/locked/**)")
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

func TestCodexsSandboxHoldsForAnUndo(t *testing.T) {
	rig.LinuxOnly(t, "it uses bubblewrap")
	p := newProject(t, "echo 1 > a")
	id := p.run("rm a").ID
	codex := p.ConnectAs(mcpclient.Identity{Name: "codex-mcp-client"})
	within := func(access string) rig.Args {
		entries := []rig.Args{{"path": rig.Args{"type": "path", "path": p.Work}, "access": access}}
		profile := rig.Args{"type": "managed", "network": "restricted", "file_system": rig.Args{"type": "restricted", "entries": entries}}
		return rig.Args{"task_id": id, "_meta": rig.Args{"codex/sandbox-state-meta": rig.Args{"permissionProfile": profile}}}
	}
	p.has(codex.Fails("zsh_undo", within("read")), "sandbox does not allow writing")
	p.equal(p.person("ls"), "")
	p.has(codex.Text("zsh_undo", within("write")), "restored a")
}

func TestADiffMasksOldAndNewSecrets(t *testing.T) {
	const old, fresh = "Zq8xLm42vRt7Kp9w", "Hn5bWc63yTe1Js0d"
	p := newProject(t, "git init -q; echo .env > .gitignore; echo API_TOKEN="+old+" > .env; echo API_TOKEN="+fresh+" > ../next")
	id := p.run("cp .env copy; cp ../next .env").ID
	p.Client = p.Serve() // which has never seen the old value
	for _, patch := range []string{p.person("$CUEMUX diff " + id), p.person("$CUEMUX diff " + id + " copy"), p.run(rig.Program(t, "cmd/cuemux") + " diff " + id).Output} {
		if p.has(patch, "API_TOKEN=[masked:"); strings.Contains(patch, old) || strings.Contains(patch, fresh) {
			t.Errorf("a secret shows in:\n%s", patch)
		}
	}
	p.undo(id)
	p.equal(p.person("cat .env"), "API_TOKEN="+old+"\n")
}
