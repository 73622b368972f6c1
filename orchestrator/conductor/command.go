package conductor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/editor"
	"cuemux/orchestrator/repl"
	"cuemux/prompts/agents"
)

// attachLine lets package repl judge the prompt of a tab that runs no agent. Its verdict on a draft
// overrides what the screen suggests, since it can ask the line editor.
func (d *delivery) attachLine(ctx context.Context) (err error) {
	o := &d.now
	if o.profile != nil || o.Dialog != "" || o.snapshot.Ended {
		return nil
	}
	if d.line, err = d.repls.Attach(ctx, d.tab, d.keyboard, o.snapshot); err != nil {
		return err
	}
	draft, sure, err := d.line.Draft(ctx)
	if err == nil && sure && draft != o.Draft {
		if o.Draft, o.State = draft, agents.Draft; draft == "" {
			o.State = agents.Idle
		}
		d.before = d.now
	}
	return err
}

// isCommand reports whether the text is a whole command for a shell or a known REPL.
func (d *delivery) isCommand() bool {
	return d.line != nil && !d.NoSubmit && strings.TrimSpace(d.Text) != "" && d.line.TakesCommand()
}

// command has package repl run the text.
func (d *delivery) command(ctx context.Context) error {
	if d.tier = api.CRLF; d.Escalation == api.Keystroke {
		d.tier = api.Keystroke
	}
	lasting := context.WithoutCancel(ctx)
	d.beginTurn(d.Text, false)
	ran, err := d.line.Run(ctx, repl.Message{
		Text: d.Text, Wait: d.Dispatch.Wait, Strike: d.tier == api.Keystroke,
		BeforeReturn: func(echo string) {
			d.echo, d.echoed, d.inBox = agents.EchoOf(echo), echo != "", mayBeInBox
			d.recordTurn(lasting, false)
		},
	})
	if mismatch, failed := errors.AsType[*editor.Mismatch](err); failed && mismatch.Left {
		d.inBox = mayBeInBox
	}
	if cancelledInWait := ran.Status != "" && ctx.Err() != nil; err != nil && !cancelledInWait {
		return fmt.Errorf("in %s, %w", d.tab.Ref(), err)
	}
	switch d.ran = &ran; {
	case ran.Unsent != "":
		d.doubt = "the rest (unsent) was not sent: the line before it failed, asks something or still runs"
	case !ran.Taken:
		d.doubt = "the program has shown no response to Return"
	}
	if now, err := d.observe(lasting, d.profiles, 0, d.tab); err == nil {
		d.now = now
	}
	return nil
}

// awaitReply waits for the answer to a text that has gone in. A command that package
// repl has followed to its prompt needs no wait, and its output is exact.
func (d *delivery) awaitReply(ctx context.Context) (api.Waited, error) {
	ran, timeout := d.ran, d.Dispatch.Wait
	if ran != nil && ran.AtSamePrompt() && d.recorded {
		w := &watch{Conductor: d.Conductor, tab: d.tab, profiles: d.profiles, turnID: d.turn.ID, now: d.now, forAnswer: true, over: true}
		if w.reloadTurns(); w.awaited() >= 0 {
			if w.now.runnerDecides() && w.now.State == agents.Working { // the runner is a moment behind
				w.now.State = agents.Idle
			}
			w.answers = make([]agents.Answer, len(w.turns))
			text := strings.TrimRight(strings.TrimLeft(ran.Output+"\n"+ran.More, "\n"), " \n")
			w.answers[w.awaited()] = agents.Answer{Text: text, Fresh: true, Cut: ran.LostStart()}
			w.lastAnswers = w.answers
			return report(ctx, d.call.Caller, []*watch{w}, false)
		}
	}
	if ran != nil {
		timeout = max(0, timeout-time.Since(d.turn.At))
	}
	return d.Conductor.await(ctx, d.call.Caller, api.WaitTabs{Turn: d.turnID(), Timeout: timeout}, d.profiles, d.tab)
}

func (d *delivery) turnID() string {
	if d.recorded {
		return d.turn.ID
	}
	return ""
}
