package soak

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
	"cuemux/orchestrator/workers"
	"cuemux/panes/proc"
	"cuemux/panes/shell"
)

// In each round two faults strike while a command, Claude's Bash, an undo and a merge are under way.
func TestEveryPairOfFaults(t *testing.T) {
	t.Parallel()
	faults := []fault{stalledLink, fullDisk, killedServer, killedTmux, killedRunners}
	for i, first := range faults {
		for j, second := range faults[i+1:] {
			t.Run(fmt.Sprint(first, " and ", second), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, uint64(10*i+j), first, second)
				for n := 0; n < sized(*faultRounds, 20) && !t.Failed(); n++ {
					t.Logf("seed %d, round %d", *seed, n)
					round{w, fmt.Sprint("round-", n)}.play()
				}
				w.checkNoSecretIsStored()
			})
		}
	}
}

// round has its files under its name: in the project, and in the sandbox's root, which no fault touches.
type round struct {
	*world
	name string
}

// work is under way after start. ended waits for its caller to have an answer, and
// check then looks at what came of it, once the faults are over.
type work struct{ start, ended, check func() }

func (r round) file(kind string) string { return r.box.Root + "/" + r.name + "." + kind }

// waitForGate is shell code that holds its work up until the faults have struck.
func (r round) waitForGate() string {
	return fmt.Sprintf("until [ -e %s ]; do sleep 0.05; done", r.file("gate"))
}

func (r round) play() {
	works := []work{r.merge(), r.undo(), r.bash(), r.task("")}
	if r.has(stalledLink) {
		works = append(works, r.task("far"))
	}
	for _, work := range works {
		work.start()
	}
	time.Sleep(time.Duration(r.random.Int64N(int64(time.Millisecond) << r.random.IntN(10)))) // the moment of the faults
	cureFirst, cureSecond := r.strike(r.faults[0]), r.strike(r.faults[1])
	r.box.Write(r.file("gate"), "")
	if r.has(stalledLink) { // it would hold a call up
		cureSecond()
		cureFirst()
	}
	for _, work := range works {
		work.ended()
	}
	if !r.has(stalledLink) {
		cureSecond()
		cureFirst()
	}
	for _, work := range works {
		work.check()
	}
	if next := r.server.Zsh("echo next | cat; exit 3"); next.Output != "next\n" || next.Fields["exit"] != "3" {
		r.t.Errorf("the next command gave %+v", next)
	}
}

// script returns a command that counts its runs, with its masked output and its status.
func (r round) script(kind string) (command, output string, exit int) {
	lines, exit := r.random.IntN(40), r.random.IntN(100)
	command = fmt.Sprintf("echo run >> %s; seq %d; cat .env; %s; echo last; exit %d", r.file(kind), lines, r.waitForGate(), exit)
	return command, count(1, lines) + "PAYMENT_KEY=[masked:PAYMENT_KEY@.env]\nlast\n", exit
}

func (r round) ran(kind string) bool {
	marks, _ := os.ReadFile(r.file(kind))
	if runs := strings.Count(string(marks), "run"); runs > 1 {
		r.t.Errorf("the %s ran %d times", kind, runs)
	}
	return len(marks) > 0
}

// fill returns shell code that makes a folder of files, which all hold one word.
func fill(folder, word string) string {
	return fmt.Sprintf("mkdir -p %s; for i in $(seq 30); do echo %s > %[1]s/$i; done; ", folder, word)
}

// holds returns the word in all the files of such a folder, or else describes it.
func (r round) holds(folder string) string {
	return strings.TrimPrefix(strings.TrimSpace(r.sh(`cat `+folder+`/* `+folder+`/.[!.]* 2>/dev/null | sort | uniq -c`)), "30 ")
}

// task is a command of a session, which deletes a folder. It runs at most once,
// and is found afterwards with its output, its status and its checkpoint.
func (r round) task(host string) work {
	kind, folder, where := "task"+host, r.name+"/deleted", rig.Args{}
	command, output, exit := r.script(kind)
	if host == "" {
		r.sh(fill(folder, "precious"))
	} else {
		where["host"] = host
		r.server.Zsh("true", where)
	}
	args := rig.Args{"command": "rm -rf " + folder + "; export PAYMENT_KEY=$(cut -d= -f2 .env); " + command, "description": r.name, "session": "s", "host": host}
	var reply func() string
	var first string
	check := func() {
		id := mcpclient.ParseReply(first).ID
		for _, task := range r.server.Tasks(rig.Args{"all": true, "host": host}) {
			if task.Description == r.name && (id == "" || id == "none") {
				id = task.ID
			}
		}
		// What a killed runner could not write to a full disk is gone.
		mayEnd := host == "" && r.has(killedTmux, killedRunners)
		mayVanish := mayEnd && r.has(fullDisk)
		got := mcpclient.ParseReply(r.masked(r.server.Try("zsh_poll", rig.Args{"task_id": id, "wait": 60, "full_output": true}).Text))
		switch ran := r.ran(kind); {
		case got.ID == "none" && (mayVanish || !ran && r.has(killedServer, killedTmux, killedRunners)):
			return
		case got.State == "COMPLETED" && ran && got.Output == output && got.Fields["exit"] == fmt.Sprint(exit):
		case (got.State == "KILLED" || got.State == "ERROR") && (mayEnd || !ran) && strings.HasPrefix(output, strings.TrimSuffix(got.Output, "\n")):
		default:
			r.t.Errorf("the %s (ran: %t) gave %.300q, and is now %+v", kind, ran, first, got)
		}
		if host == "" && r.holds(folder) != "precious" {
			undone := r.server.Try("zsh_undo", rig.Args{"task_id": id, "paths": []string{folder}})
			if now := r.holds(folder); now != "precious" && (!undone.IsError || !r.has(fullDisk)) {
				r.t.Errorf("the task's undo gave %s, and left %q", undone.Text, now)
			}
		}
	}
	return work{func() { reply = r.begin("zsh", args) }, func() { first = reply() }, check}
}

// bash is a command of Claude's own Bash. It has its exact result, or says that it was cut off.
func (r round) bash() work {
	command, output, exit := r.script("bash")
	cmd := r.command(r.box.Home+"/.claude/cuemux-shell", "true && eval "+shell.Quote("echo ${CUEMUX_TASK:+task}; "+command)+" < /dev/null && pwd -P >| /dev/null")
	cmd.Env = append(slices.Clip(cmd.Env), fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = &said, &said
	check := func() {
		how, got, _ := strings.Cut(said.String(), "\n")
		if how == "" { // in place, it is as without cuemux
			got = strings.Replace(got, secret, "[masked:PAYMENT_KEY@.env]", 1)
		}
		// Without a server, the project is this test's folder, and a mask has the whole path.
		got = strings.Replace(got, "@"+r.box.Work+"/", "@", 1)
		got, _, _ = strings.Cut(r.masked(got), "[cuemux: ")
		status := cmd.ProcessState.ExitCode()
		exact := r.ran("bash") && got == output && status == exit
		cutOff := r.has(killedTmux, killedRunners) && strings.Contains(said.String(), "[cuemux: task ") && status != 0 && strings.HasPrefix(output, strings.TrimSuffix(got, "\n"))
		if !exact && !cutOff {
			r.t.Errorf("Bash gave status %d for %d, and %q", status, exit, said.String())
		}
	}
	return work{func() { r.must(cmd.Start()) }, func() { _ = cmd.Wait() }, check}
}

// undo takes back a command that changed a folder. It does all of that or nothing, and can then be repeated.
func (r round) undo() work {
	folder := r.name + "/changed"
	r.sh(fill(folder, "old"))
	args := rig.Args{"task_id": r.server.Zsh(fill(folder, "new") + "true").ID, "paths": []string{folder}}
	var reply func() string
	var first string
	check := func() {
		r.sh(`"$0" ls`)
		if r.holds(folder) == "new" && !strings.Contains(first, `"task_id"`) {
			r.server.Text("zsh_undo", args)
		}
		if now := r.holds(folder); now != "old" {
			r.t.Errorf("the undo gave %q, and left %q", first, now)
		}
	}
	return work{func() { reply = r.begin("zsh_undo", args) }, func() { first = reply() }, check}
}

// merge lands a worker's branch, in one of the person's styles, past a hook that talks.
// It does all of that or nothing, and can then be repeated.
func (r round) merge() work {
	worktree := rig.Decode[struct{ Cwd string }](r.t, r.server.Text("tabs_spawn", rig.Args{"command": "PS1='$ ' exec sh -i", "worktree": r.name})).Cwd
	style := []string{"--ff", "--no-ff", "--squash"}[r.random.IntN(3)]
	r.sh(fmt.Sprintf("git config branch.main.mergeOptions %s; rm -f .git/hooks/commit-msg; cd %s; %s git add .; git commit -qm work", style, worktree, fill("merged", r.name)))
	hook := r.box.Write(r.file("hook"), fmt.Sprintf("#!/bin/sh\ntouch %s; %s; echo checked\n", r.file("hooked"), r.waitForGate()))
	r.sh("ln -s " + hook + " .git/hooks/commit-msg")
	before, args := r.holds("merged"), rig.Args{"target": r.name, "merge": true}
	var reply func() string
	var first string
	start := func() {
		if reply = r.begin("tabs_close", args); style != "--ff" && (r.name == "round-0" || r.random.IntN(2) == 0) {
			r.awaitFile(r.file("hooked"))
		}
	}
	ended := func() {
		first = reply()
		rig.Eventually(r.t, func() error { // a merge outlives its server
			for _, p := range r.box.Processes() {
				if args := strings.Join(proc.Args(p.PID), " "); strings.HasSuffix(args, workers.MergeMode) {
					return fmt.Errorf("%s still runs", args)
				}
			}
			return nil
		})
	}
	check := func() {
		unclean := r.sh("git status --porcelain; ls .git | grep 'MERGE_HEAD\\|lock' || true")
		if now := r.holds("merged"); unclean != "" || now != r.name && (now != before || strings.Contains(first, `"merged":true`)) {
			r.t.Fatalf("the merge with %s gave %q, and left %q and:\n%s", style, first, now, unclean)
		} else if now == before {
			r.server.Text("tabs_close", args)
		}
		if now := r.holds("merged"); now != r.name {
			r.t.Errorf("the second merge left %q", now)
		}
	}
	return work{start, ended, check}
}
