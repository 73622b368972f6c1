package guard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts"
	"cuemux/store"
)

// Typing is what a call is about to type, in the order of its fields.
type Typing struct {
	Text  string
	Enter bool
	// Keys are tmux's names for keys.
	Keys []string
	// ShowsAgent, if set, reports whether a terminal shows a coding agent, whose prompts are prose.
	ShowsAgent func(terminal.Snapshot) bool
}

// Open returns the terminal's keyboard, locked, for a text that the rules allow.
// It checks under the lock, since another call's text may change the program that
// reads there. The lock is let go while the person is asked, and the text is then
// checked again.
func (g *Guard) Open(ctx context.Context, call api.Call, into terminal.Terminal, typing Typing) (*terminal.Keyboard, error) {
	if !call.Policy.Resolved {
		return nil, errUnresolved
	}
	if task := into.Task(); task != nil && task.Record().PersonOnly && call.Caller.OverMCP {
		return nil, fmt.Errorf("only a person can type into %s, with `cuemux attach %s`; nothing was sent", into.Name(), into.TaskRef())
	}
	if err := g.refuseKeysWhileAsking(ctx, rules.Script{Text: typing.Text}); err != nil {
		return nil, err
	}
	for approved := ""; ; {
		keyboard, err := into.TakeKeyboard(ctx)
		if err != nil || call.Policy.IsEmpty() {
			return keyboard, err
		}
		q, draft, err := g.examine(ctx, call, into, typing)
		if err == nil && (!q.needsAnswer(call) || q.String() == approved) {
			g.drafts.Add(into.Key(), draft)
			if slices.Contains(q.reasons, outsideReason) {
				g.grants.Add(grantFor(call, into.Key()), struct{}{})
			}
			return keyboard, nil
		}
		keyboard.Unlock()
		if err == nil {
			err = g.approve(ctx, call, q)
		}
		if err != nil {
			return nil, err
		}
		approved = q.String()
	}
}

// examine applies the policy to a text and the terminal as it is now. It returns
// what the person must be asked, and what the terminal will hold unsent afterwards.
func (g *Guard) examine(ctx context.Context, call api.Call, into terminal.Terminal, typing Typing) (q question, draft rules.Draft, err error) {
	p := call.Policy
	snapshot, err := into.Snapshot(ctx, 0)
	if err != nil || snapshot.Ended { // the caller reports a terminal that has ended
		return q, draft, err
	}
	reader := readerOf(snapshot, typing.ShowsAgent != nil && typing.ShowsAgent(snapshot))
	if reader.answersApprovals {
		return q, draft, fmt.Errorf("%s shows or can show a request for the person's approval, which no tool can give; nothing was sent", into.Name())
	}
	record := store.Record{Dir: into.Cwd}
	if task := into.Task(); task != nil {
		record = task.Record()
	}
	q = question{action: "Type this into " + into.Name(), text: typing.describe(reader.secret), dir: cmp.Or(snapshot.Folder(), record.Dir), subject: into.Key()}
	if kind := (prompts.Evidence{Display: prompts.Display{Line: snapshot.Line}}).Kind(); kind == prompts.Confirm || kind == prompts.Password {
		q.asked = strings.TrimSpace(snapshot.Line)
	}
	draft, _ = g.drafts.Get(into.Key())
	if !reader.secret && len(p.Rules) > 0 {
		typed := rules.Typed{Text: typing.Text, Dir: q.dir, Keys: typing.keyBytes(), Reader: reader.kind, Line: snapshot.Line, Rest: snapshot.Rest}
		if reader.kind != rules.OtherProgram {
			typed.Definitions = g.personsDefinitions(ctx, call, "/", typing.Text)
		}
		var verdict rules.Verdict
		if draft, verdict, err = draft.Check(typed, p.Rules...); err == nil {
			err = q.add(verdict)
		}
		if err != nil {
			return q, draft, fmt.Errorf("%w; nothing was sent", err)
		}
	}
	if g.leavesSandbox(call, record, into.Key()) {
		q.reasons = append(q.reasons, outsideReason)
	}
	return q, draft, nil
}

func (t Typing) allKeys() []string {
	if t.Enter {
		return append([]string{"Enter"}, t.Keys...)
	}
	return t.Keys
}

// keyBytes returns the bytes of each key. It skips an unknown key, which the caller refuses.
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
