package probe

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

// start runs a script on a terminal of its own, and returns the master side.
func start(t testing.TB, script string) (*Probe, *os.File) {
	t.Helper()
	cmd := exec.Command("bash", "-c", script)
	master, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = master.Close()
		_ = cmd.Wait()
	})
	root, err := proc.Get(cmd.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	return New(Target{Root: root.PID, IncludeRoot: true, Terminal: master.Fd(), TTY: terminalOf(root)}), master
}

func await(t testing.TB, p *Probe, holds func(Finding) bool) (found Finding) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if found = p.Look(prompts.Display{}, time.Minute); holds(found) {
			return found
		}
	}
	t.Fatalf("the last finding was %+v", found)
	return found
}

func waits(f Finding) bool { return f.Waiting != prompts.Working }

func TestAnAnswerEndsTheWaitAtOnce(t *testing.T) {
	t.Parallel()
	for range 50 {
		p, master := start(t, "read; exec sleep 300")
		if found := await(t, p, waits); !found.Certain || found.Reads != Terminal || found.Process.Name != "bash" {
			t.Fatalf("at the prompt: %+v", found)
		}
		_, _ = master.WriteString("answer\n")
		if found := p.Look(prompts.Display{}, time.Minute); waits(found) {
			t.Fatalf("after the answer: %+v", found)
		}
	}
}

func TestAnAnsweredLineIsNoPromptUntilTheOutputChanges(t *testing.T) {
	t.Parallel()
	p, _ := start(t, "exec tail -f /dev/null")
	p.reduced = true
	asked := prompts.Display{Tail: "Name: ", Line: "Name: "}
	p.Answered(asked)
	if found := p.Look(asked, time.Minute); waits(found) {
		t.Errorf("the answered prompt: %+v", found)
	}
	if found := p.Look(prompts.Display{Tail: "Name: Name: ", Line: "Name: Name: "}, time.Minute); !waits(found) || found.Certain {
		t.Errorf("the next prompt: %+v", found)
	}
}

func TestModesAreThoseOfTheInnermostTerminal(t *testing.T) {
	t.Parallel()
	p, _ := start(t, `SHELL=/bin/sh exec script -qc 'stty -echo; read word' /dev/null`)
	if found := await(t, p, waits); found.Waiting != prompts.Password || found.Raw || !found.Secret {
		t.Errorf("%+v", found)
	}
}

// Under Yama the wait channel is all that a person's pane shows.
func TestWaitChannelTellsWhoCannotBeReading(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]prompts.Activity{
		"read": prompts.Untold, "exec sleep 300": prompts.Busy, "cat; true": prompts.Busy,
	} {
		p, _ := start(t, script)
		await(t, p, func(f Finding) bool {
			root, _ := proc.Get(p.target.Root)
			return root.State == proc.Sleeping && (waits(f) || root.Name == "sleep") && byWaitChannel(root) == want
		})
	}
}

func FuzzKernelText(f *testing.F) {
	f.Add("230 0x0 0x0 0x7ffe62ab4420 0x7ffe62ab4460 0x0 0x0 0x7ffe62ab4408 0x7f8587661503\n")
	f.Add("-1 0x7ffe62ab4408 0x7f8587661503\n")
	f.Add("pos:\t0\ntfd:       17 events:       19 data:               11  pos:0 ino:3 sdev:18\n")
	f.Fuzz(func(t *testing.T, text string) {
		if number, _, ok := parseSyscall(text); ok && number < 0 {
			t.Errorf("call %d", number)
		}
		if found := parseWatches(text); len(found) > len(text)/len("tfd: 0 e 1") {
			t.Errorf("%d watches in %q", len(found), text)
		}
	})
}

func BenchmarkLook(b *testing.B) {
	p, _ := start(b, "cat | sort")
	await(b, p, waits)
	for b.Loop() {
		p.Look(prompts.Display{}, time.Minute)
	}
}
