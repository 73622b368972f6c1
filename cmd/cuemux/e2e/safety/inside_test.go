package safety_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/proc"
)

func TestPromptsWorkInside(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		prepare(box, inProject)
		client := box.Serve()
		for _, c := range []struct{ command, waiting, input, output string }{
			{`printf 'Go on? [y/N] '; read a; echo "got $a"`, "confirm", "y", "got y"},
			{`printf 'Name: ' > /dev/tty; read a < /dev/tty; echo "got $a"`, "input", "Ada", "got Ada"},
			{rig.Python(t) + ` -c 'import getpass; print("got", len(getpass.getpass()))'`, "password", "hunter2", "got 7"},
		} {
			reply := client.Zsh(c.command)
			if reply.Fields["waiting"] != c.waiting {
				t.Fatalf("%s: %+v", c.command, reply)
			}
			client.Text("zsh_send", rig.Args{"task_id": reply.ID, "input": c.input, "wait": 0})
			if done := client.Poll(reply.ID); !strings.Contains(done.Output, c.output) || strings.Contains(done.Output, "hunter2") {
				t.Errorf("%s: %+v", c.command, done)
			}
		}
		if reply := client.Zsh("printf 'working: '; sleep 0.5; echo done"); reply.Output != "working: done\n" {
			t.Errorf("a pause was taken for a prompt: %+v", reply)
		}
	})
}

func TestREPLsSessionsAndStatusesWorkInside(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	client := box.Serve()
	python := client.Zsh(rig.Python(t)+" -q", rig.Args{"pty": true})
	wantIn(t, client.Text("execute_command", rig.Args{"pane": python.ID, "command": "6*7"}), `"42"`)
	box.WaitForScreen(python.Fields["pane"], "42")
	client.Text("zsh_send", rig.Args{"task_id": python.ID, "keys": []string{"C-c"}})
	wantIn(t, client.Poll(python.ID, rig.Args{"wait_for": "KeyboardInterrupt"}).State, "RUNNING")

	for _, shell := range []string{shellTask(client), client.Zsh("zsh -f", rig.Args{"pty": true}).ID} {
		wantIn(t, client.Text("execute_command", rig.Args{"pane": shell, "command": "sleep 60 & kill %1; wait; test -c $(tty) && echo $((6*7))"}), "42")
	}

	succeeds(t, client, "mkdir sub; cd sub; export A=1; f() { echo $A $PWD }", rig.Args{"session": "s"})
	wantIn(t, succeeds(t, client, "f", rig.Args{"session": "s"}).Output, "1 "+box.Work+"/sub")
	for command, want := range map[string]string{"exit 7": "7", "kill -TERM $$": "143", "(exit 3) | true": "0"} {
		if reply := client.Zsh(command); reply.Fields["exit"] != want || want == "0" && !strings.Contains(reply.Fields["pipestatus"], "3") {
			t.Errorf("%s: %+v", command, reply)
		}
	}
	wantIn(t, succeeds(t, client, "cat; printenv B", rig.Args{"stdin": "fed\n", "env": []string{"B=two\nlines"}}).Output, "fed\ntwo\nlines\n")
}

func TestKillsWorkInside(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		prepare(box, inProject)
		client := box.Serve()
		noneLeft := func() error {
			if i := slices.IndexFunc(box.Processes(), func(p proc.Process) bool { return p.Name == "sleep" || p.Name == "bwrap" }); i >= 0 {
				return fmt.Errorf("a process of the task still runs")
			}
			return nil
		}
		reply := client.Zsh("trap 'zmodload zsh/zselect; zselect -t 10; : > cleaned; exit' TERM; sleep 600 & echo up; read", rig.Args{"wait_for": "up"})
		client.Text("zsh_kill", rig.Args{"task_id": reply.ID})
		if rig.Eventually(t, noneLeft); !exists(box.Work, "cleaned") {
			t.Error("the command had no time to clean up")
		}

		reply = client.Zsh("echo up; sleep 600", rig.Args{"wait_for": "up"})
		client.Text("zsh_send", rig.Args{"task_id": reply.ID, "keys": []string{"C-c"}})
		if done := client.Poll(reply.ID); done.Fields["exit"] != "130" {
			t.Errorf("%+v", done)
		}

		reply = succeeds(t, client, "sleep 600 &")
		if !strings.Contains(reply.Notes, "sleep") || strings.Contains(reply.Notes, "bwrap") {
			t.Errorf("what it left running: %+v", reply)
		}
		client.Text("zsh_kill", rig.Args{"task_id": reply.ID})
		wantIn(t, client.Zsh("sleep 600", rig.Args{"timeout": 0.3}).State, "TIMEOUT")
		rig.Eventually(t, noneLeft)
	})
}

func TestGitCommitsInside(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	outside(t, box, newRepository+" && git worktree add -q ../linked")
	box.Write(".git/hooks/post-commit", "#!/bin/sh\necho hooked\n")
	const commit = "git switch -qc %[1]s && echo a > %[1]s && git add -A && git commit -qm %[1]s && git gc -q && git status --short"
	for project, branch := range map[string]string{box.Work: "one", box.Root + "/linked": "two"} {
		client := box.Serve("--project", project)
		if reply := succeeds(t, client, fmt.Sprintf(commit, branch)); reply.Output != "hooked\n" {
			t.Errorf("%+v", reply)
		}
		wantIn(t, outside(t, box, "git show --stat --format=%s "+branch+" --"), branch+"\n", "1 file changed")
		if project != box.Work {
			fails(t, client, "touch "+box.Work+"/x", "touch "+box.Work+"/.git/hooks/x", "echo 'gitdir: /' > .git", "git config a.b c")
		}
	}
}

func TestGoBuildsInsideFromThePersonsModules(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject+"network = false\n")
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	box.Setenv("PATH", strings.TrimSpace(string(root))+"/bin:"+strings.TrimSpace(outside(t, box, "echo $PATH")))
	box.Setenv("GOFLAGS", "-mod=mod -modcacherw")
	box.Setenv("GOSUMDB", "off")
	// The module is in the person's cache, as a download leaves it. It imports
	// nothing, so that the empty build cache costs no time.
	downloads := box.Home + "/go/pkg/mod/cache/download/example.com/dep/@v"
	box.Write(downloads+"/v1.0.0.mod", "module example.com/dep\n")
	box.Write(box.Root+"/example.com/dep@v1.0.0/dep.go", "package dep\n\nconst Answer = 42\n")
	outside(t, box, "cd .. && "+rig.Python(t)+` -c 'import sys, zipfile; z = zipfile.ZipFile(sys.argv[1], "w"); z.write(sys.argv[2]); z.close()' `+
		downloads+"/v1.0.0.zip example.com/dep@v1.0.0/dep.go")
	box.Write("go.mod", "module shop\n\ngo 1.22\n\nrequire example.com/dep v1.0.0\n")
	box.Write("shop.go", "package shop\n\nimport \"example.com/dep\"\n\nvar Answer = dep.Answer\n")
	client := box.Serve()
	succeeds(t, client, "go build -o shop.a .")
	if !exists(box.Work, "shop.a") || exists(box.Home, "go/pkg/mod/example.com") {
		t.Error("nothing was built, or the person's module cache was written")
	}
	if again := succeeds(t, client, "go build -v ."); again.Output != "" {
		t.Errorf("the cache was not kept: %+v", again)
	}
}

func TestNpmInstallsInside(t *testing.T) {
	t.Parallel()
	rig.Need(t, "npm")
	box := newBox(t, inProject+"network = false\n")
	box.Write(box.Root+"/package/package.json", `{"name": "dep", "version": "1.0.0", "scripts": {"postinstall": "touch built; touch ~/planted; true"}}`)
	outside(t, box, "tar -C .. -czf dep.tgz package")
	box.Write("package.json", `{"name": "shop", "dependencies": {"dep": "file:dep.tgz"}}`)
	succeeds(t, box.Serve(), "npm install --offline --no-audit --no-fund --no-update-notifier")
	if !exists(box.Work, "node_modules/dep/built") || exists(box.Home, "planted") {
		t.Error("the package's script did not run, or wrote in the home folder")
	}
}
