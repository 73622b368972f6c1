package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/terminal"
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
	reader := readerOf(snapshot, typing.Agent)
	if reader.answersApprovals {
		return fmt.Errorf("%s shows or can show a request for the person's approval, which no tool can give; nothing was sent", into.Name())
	}
	q := question{action: "Type this into " + into.Name(), text: typing.describe(reader.secret), dir: record.Dir, subject: into.Key()}
	draft, _ := drafts.Get(into.Key())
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
