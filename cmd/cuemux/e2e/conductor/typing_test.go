package conductor

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

// Each line notes its number in a file and prints it. A call may be refused, as
// while another's line runs. One that succeeds must have run its own line whole.
func TestTypingToolsOfTwoServersTakeTurnsAtOneTerminal(t *testing.T) {
	t.Parallel()
	const python = "PYTHON_BASIC_REPL=1 exec "
	for seed, place := range []string{"pane", "task"} {
		t.Run(place, func(t *testing.T) {
			s := newStage(t, "tmux")
			tools, target := []string{"execute_command", "tabs_dispatch", "tabs_send_keystroke"}, ""
			if place == "pane" {
				target = s.open("python", python+rig.Python(t)+" -q")
				s.awaitScreen(target, ">>>")
			} else {
				tools = append(tools, "zsh_send")
				target = s.task(rig.Args{"command": python + rig.Python(t) + " -q", "pty": true, "yield_after": 60})
			}
			servers := []*rig.Client{s.Client, s.box.Serve()}
			var callers sync.WaitGroup
			var mu sync.Mutex
			var succeeded []string
			for caller := range 4 {
				random := rand.New(rand.NewPCG(uint64(seed), uint64(caller)))
				callers.Go(func() {
					for i := range 8 {
						number := fmt.Sprint(1000 + 100*caller + i)
						if typeOneLine(t, servers[caller%2], tools[random.IntN(len(tools))], target, number) {
							mu.Lock()
							succeeded = append(succeeded, number)
							mu.Unlock()
						}
					}
				})
			}
			callers.Wait()
			rig.Eventually(t, func() error {
				ran := strings.Fields(readFile(t, s.box.Work+"/ran"))
				slices.Sort(ran)
				if slices.Sort(succeeded); !slices.Equal(ran, succeeded) || len(ran) < 10 {
					return fmt.Errorf("ran %v, but these succeeded: %v", ran, succeeded)
				}
				return nil
			})
			if screen := s.Text("tabs_peek", rig.Args{"target": target}); strings.Contains(screen, "Error") {
				t.Errorf("texts have merged: %s", screen)
			}
		})
	}
}

func typeOneLine(t *testing.T, client *rig.Client, tool, target, number string) (ran bool) {
	line := fmt.Sprintf(`print(%s, file=open("ran", "a")); print("got", %[1]s)`, number)
	result := client.Try(tool, map[string]rig.Args{
		"execute_command":     {"pane": target, "command": line, "timeout": 60},
		"tabs_dispatch":       {"target": target, "text": line, "wait": 60},
		"tabs_send_keystroke": {"target": target, "key": "left"},
		"zsh_send":            {"task_id": target, "input": line},
	}[tool])
	if result.IsError || tool == "tabs_send_keystroke" {
		return false
	}
	got := rig.Decode[struct{ Output, Reply, Reason string }](t, result.Text)
	answer := strings.TrimSuffix(got.Output+got.Reply, "\n>>>")
	saysSo := strings.Contains(got.Reason, "another call sent a line") && strings.Contains(answer, "got "+number)
	if tool != "zsh_send" && answer != "got "+number && !saysSo {
		t.Errorf("%s of %s: %s", tool, number, result.Text)
	}
	return true
}

func TestADraftInADebuggerIsNeverRun(t *testing.T) {
	t.Parallel()
	for prompt, command := range map[string]string{"(Pdb)": rig.Python(t) + " -c 'breakpoint(); pass'", "(gdb)": "gdb -q", "irb(": "irb"} {
		t.Run(prompt, func(t *testing.T) {
			if prompt == "(gdb)" {
				rig.LinuxOnly(t, "gdb does not run on Apple silicon")
			}
			s := newStage(t, "tmux")
			target := s.open("debugger", "exec "+command)
			s.awaitScreen(target, prompt)
			s.typeIn(target, "p 1234")
			s.awaitScreen(target, "p 1234")
			s.awaitTab(target, "unknown", "draft")
			s.refused(target, "+1", "has a draft")
		})
	}
}

// After each key irb leaves raw mode, and redraws its line from the first column. The
// stand-in stays in those moments, as the real one does on a busy machine.
func TestADraftIsSeenWhileIrbIsBetweenKeys(t *testing.T) {
	t.Parallel()
	for name, cursor := range map[string]string{"out of raw mode": "", "redrawing": `\e[1G`} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "tmux")
			s.box.Write("irb", `print "irb(main):001:0> p 1234`+cursor+`"; $stdout.flush; sleep`)
			target := s.open("ruby", "exec ruby "+s.box.Work+"/irb")
			s.awaitScreen(target, "p 1234")
			s.refused(target, "+1", "refused")
		})
	}
}

func TestCombiningAndWideCharactersInAPromptAreNoDraft(t *testing.T) {
	s := newStage(t, "tmux")
	for _, prompt := range []string{"cafe\u0301 re\u0301sume\u0301 $ ", "日本語 $ ", "กิ่งไม้ $ "} {
		target := s.open("work", "PS1='"+prompt+"' exec bash --norc --noprofile")
		s.awaitTab(target, "shell", "idle")
		equal(t, "reply", s.ask(target, "echo $((6 * 7))"), "42")
	}
}

func TestALineSentDuringAREPLCommandIsReportedAndStaysUnread(t *testing.T) {
	s := newStage(t, "tmux")
	id := s.task(rig.Args{"command": "PYTHON_BASIC_REPL=1 exec " + rig.Python(t) + " -q", "pty": true, "yield_after": 60})
	replied := make(chan string, 1)
	go func() {
		defer close(replied)
		const gated = `import os; _ = os.system(": > began; until [ -e go ]; do sleep 0.05; done")`
		replied <- s.Text("execute_command", rig.Args{"pane": id, "command": gated, "timeout": 60})
	}()
	rig.Eventually(t, func() error {
		_, err := os.Stat(s.box.Work + "/began")
		return err
	})
	other := s.box.Serve()
	other.Poll(id, rig.Args{"screen": true, "wait": 0}) // Input goes only to what its sender has seen.
	other.Text("zsh_send", rig.Args{"task_id": id, "input": "8 * 9", "wait": 0})
	s.box.Write("go", "")
	if reply := <-replied; !strings.Contains(reply, "another call sent a line") {
		t.Errorf("got %s", reply)
	}
	if r := s.Poll(id, rig.Args{"wait_for": `(?m)^72$`}); !strings.Contains(r.Output, "72") {
		t.Errorf("got %+v", r)
	}
}

func TestALineSentAfterADispatchIsNoPartOfItsAnswer(t *testing.T) {
	s := newStage(t, "tmux")
	id := s.task(rig.Args{"command": "PYTHON_BASIC_REPL=1 exec " + rig.Python(t) + " -q", "pty": true, "yield_after": 60})
	s.dispatch(id, "6 * 7")
	s.Text("zsh_send", rig.Args{"task_id": id, "input": "8 * 9", "wait": 60, "wait_for": "72"})
	equal(t, "the answer", s.wait(rig.Args{"target": id}).Tabs[0].Contents, "42")

	// A line that answers the dispatch's own question ends nothing.
	s.dispatch(id, `print("got", input("Name" + ": "))`)
	s.Text("zsh_poll", rig.Args{"task_id": id, "wait": 60, "wait_for": "Name: "})
	s.Text("zsh_send", rig.Args{"task_id": id, "input": "Ada", "wait": 60, "wait_for": "got Ada"})
	equal(t, "the answer", s.wait(rig.Args{"target": id}).Tabs[0].Contents, "Name: Ada\ngot Ada")
}
