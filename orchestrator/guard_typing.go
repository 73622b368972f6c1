package orchestrator

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/prompts"
	"cuemux/store"
)

// Typing is what a call is about to type, in the order of its fields.
type Typing struct {
	Text  string
	Enter bool
	// Keys are tmux's names for keys.
	Keys []string
	// Agent says that the terminal shows a coding agent, whose prompts are prose.
	Agent bool
}

// drafts holds, by terminal, what this process has typed and has not run yet.
var drafts, _ = lru.New[string, rules.Draft](256)

// guardSend is GuardTyping for a task's input.
func (t *Task) guardSend(ctx context.Context, input runner.Input) error {
	typing := Typing{Text: string(input.Text), Enter: input.Enter, Keys: input.Keys}
	if input.EOF {
		typing.Keys = append(slices.Clip(typing.Keys), "C-d")
	}
	return t.tasks.GuardTyping(ctx, t.tasks.Terminals().OfTask(t), typing)
}

// GuardTyping refuses what a rule denies, and has the person approve what a rule
// or the sandbox demands. It must come before the terminal is locked.
func (ts *Tasks) GuardTyping(ctx context.Context, into terminal.Terminal, typing Typing) error {
	p, err := ts.config.policy(ctx)
	if err != nil {
		return err
	}
	record := store.Record{Dir: into.Cwd}
	if task := into.Task(); task != nil {
		record = task.Record()
	}
	if record.PersonOnly && p.overMCP {
		return fmt.Errorf("only a person can type into %s, with `cuemux attach %s`; nothing was sent", into.Name(), record.ID)
	}
	if p.isEmpty() {
		return nil
	}
	snapshot, err := into.Snapshot(ctx, 0)
	if err != nil || snapshot.Ended { // the caller reports a terminal that has ended
		return err
	}
	reader := readerOf(snapshot)
	if reader.answersApprovals {
		return fmt.Errorf("%s shows or can show a request for the person's approval, which no tool can give; nothing was sent", into.Name())
	}
	q := question{action: "Type this into " + into.Name(), text: typing.describe(reader.secret), dir: record.Dir, subject: into.Key()}
	draft, _ := drafts.Get(into.Key())
	if typing.Agent {
		reader.kind = rules.OtherProgram
	}
	if !reader.secret && len(p.rules) > 0 {
		var verdict rules.Verdict
		typed := rules.Typed{Text: typing.Text, Keys: typing.keyBytes(), Reader: reader.kind, Line: snapshot.Line, Rest: snapshot.Rest, Definitions: ts.definitions("")}
		if draft, verdict, err = draft.Check(typed, p.rules...); err == nil {
			err = q.add(verdict)
		}
		if err != nil {
			return fmt.Errorf("%w; nothing was sent", err)
		}
	}
	inSandbox := record.Sandbox != "" && record.Project == ts.config.Project
	if p.confines() && p.overMCP && !inSandbox {
		q.reasons = append(q.reasons, "that terminal is outside the sandbox")
	}
	if err := ts.approve(ctx, q); err != nil {
		return err
	}
	drafts.Add(into.Key(), draft)
	return nil
}

func (t Typing) allKeys() []string {
	if t.Enter {
		return append([]string{"Enter"}, t.Keys...)
	}
	return t.Keys
}

// keyBytes leaves out an unknown key, which the caller refuses.
func (t Typing) keyBytes() (keys []string) {
	for _, name := range t.allKeys() {
		if key, err := prompts.Key(name, false); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func (t Typing) describe(secret bool) string {
	text := t.Text
	if secret && text != "" {
		text = "(a password)"
	}
	if keys := t.allKeys(); len(keys) > 0 {
		text = strings.TrimPrefix(text+"\n(keys: "+strings.Join(keys, ", ")+")", "\n")
	}
	return text
}

// inputReader describes the program that will get what is typed.
type inputReader struct {
	kind rules.Reader
	// secret means that it asks for a password.
	secret           bool
	answersApprovals bool
}

func readerOf(snapshot terminal.Snapshot) inputReader {
	probe := snapshot.Probe()
	defer probe.Close()
	display := prompts.Display{Line: snapshot.Line}
	if status := snapshot.Status; status != nil && status.Display != nil {
		display = *status.Display
	}
	found := probe.Look(display, time.Minute)
	var hasShell, hasRelay, answers bool
	for _, process := range probe.Foreground() {
		args := proc.Args(process.PID)
		hasShell = hasShell || prompts.IsInteractiveShell(args)
		hasRelay = hasRelay || prompts.IsRelay(process.Name)
		answers = answers || isOurViewer(args)
	}
	awaitsApproval := snapshot.Status != nil && snapshot.Status.Waiting == prompts.Approval
	r := inputReader{kind: rules.MaybeShell, secret: found.Secret && !hasShell}
	r.answersApprovals = answers || awaitsApproval || prompts.ShowsApproval(strings.Join(snapshot.Lines(), "\n"))

	reads := found.Activity >= prompts.Listening || found.Activity == prompts.Untold && found.Raw
	// With its arguments left out, `sh -c` counts too: it may eval what it reads.
	isShell := prompts.IsInteractiveShell([]string{found.Process.Name})
	switch {
	case hasRelay && prompts.EndsInPromptSign(snapshot.Line) && !strings.HasSuffix(strings.TrimSpace(snapshot.Line), ">"):
		r.kind = rules.Shell // a prompt in ">" is more often a REPL's
	case hasRelay:
	case reads && !isShell && found.Raw:
		r.kind = rules.OtherProgram
	case hasShell && (isShell || !reads):
		r.kind = rules.Shell
	case reads && !isShell && !hasShell:
		r.kind = rules.OtherProgram
	}
	return r
}

// isOurViewer reports whether a process is the dashboard or `cuemux attach`.
func isOurViewer(args []string) bool {
	self, _ := os.Executable()
	isOurs := len(args) > 1 && slices.Contains([]string{"cuemux", filepath.Base(self)}, filepath.Base(args[0]))
	return isOurs && slices.Contains([]string{"watch", "attach", FirstWindowMode}, args[1])
}
