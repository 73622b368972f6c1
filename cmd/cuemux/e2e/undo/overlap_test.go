package undo_test

import (
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
)

var background = rig.Args{"background": true, "yield_after": 0}

func TestEditsBeforeAndAfterAreNotTheCommands(t *testing.T) {
	p := newProject(t, "echo 1 > a")
	p.run("touch first")
	p.person("echo mine > a")
	reply := p.run("sh -c 'echo 2 > b'")
	p.person("echo mine > c")
	p.equal(p.undo(reply.ID).Message, "removed b")
}

func TestAnEditWhileTheCommandSleepsIsLeftOut(t *testing.T) {
	p := newProject(t, "echo 1 > a; echo 1 > b")
	reply := p.Zsh(rig.Python(t) + ` -c 'input("Go? "); open("a", "w").write("2")'`)
	// Time is the evidence here, so the edit must stand clear of the command's work.
	time.Sleep(time.Second)
	p.person("echo mine > b")
	time.Sleep(time.Second)
	p.Text("zsh_send", rig.Args{"task_id": reply.ID, "input": "", "wait": 0})
	p.has(p.Poll(reply.ID).Notes, "modified a; changed meanwhile, perhaps not by this command: b")
	p.has(p.undo(reply.ID).Message, "reverted a; left out")
	p.equal(p.person("cat a b"), "1\nmine\n")
	p.has(p.refusal(reply.ID), "name those paths")
	p.undo(reply.ID, "b")
	p.equal(p.person("cat b"), "1\n")
}

func TestAServersFilesAreItsOwn(t *testing.T) {
	p := newProject(t, "echo 1 > a")
	p.Zsh("while :; do echo tick >> server.log; sleep 0.02; done", background)
	p.waitForFile("server.log")
	reply := p.run("sh -c 'sleep 0.2; echo 2 > a'", "[files: modified a;")
	p.equal(p.undo(reply.ID).Message, "reverted a")
}

func TestBesideAnUnknownWriterOnlyNamedFilesAreSure(t *testing.T) {
	p := newProject(t, "echo 1 > a")
	p.Zsh("sh -c 'while :; do echo tick >> server.log; sleep 0.02; done'", background)
	p.waitForFile("server.log")
	reply := p.run("rm a; sh -c 'n=$(wc -l < server.log); while [ $(wc -l < server.log) = $n ]; do :; done'",
		"deleted a; changed meanwhile, perhaps not by this command: server.log")
	p.has(p.undo(reply.ID).Message, "restored a; left out")
}

func TestAnIdleServerTakesNothingFromACommand(t *testing.T) {
	p := newProject(t, "echo 1 > a")
	p.Zsh(rig.Python(t)+` -c 'import time; print("up", flush=True); time.sleep(600)'`, rig.Args{"background": true, "wait_for": "up"})
	p.equal(p.undo(p.run("sh -c 'sleep 0.1; rm a'").ID).Message, "restored a")
}
