package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

const (
	longestText = 1 << 20
	// readyPatience is how long a dispatch waits for a tab that may be ready in a moment.
	readyPatience = 3 * time.Second
)

var forceOption = advice.Option("force")

// refusal is a decision not to type. Any other error means that typing failed.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) *advice.Error {
	return advice.Errorf("%w", refusal{fmt.Errorf("refused: "+format, args...)})
}

// CheckText refuses a text that is too long or, if it is for typing, has a control character.
func CheckText(text string, forTyping bool) error {
	if len(text) > longestText {
		return refuse("the text has %d bytes and the limit is 1 MB; put it in a file and dispatch the path", len(text))
	}
	at := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' })
	if at >= 0 && forTyping {
		r, _ := utf8.DecodeRuneInString(text[at:])
		return refuse("the text has the control character %q at byte %d, which would act as a key", r, at).
			Next("remove it, or use %s", advice.Press).Next("remove it")
	}
	return nil
}

// takeKeyboard applies the person's rules and locks the tab. The caller unlocks it.
func (d *delivery) takeKeyboard(ctx context.Context, typing guard.Typing) (err error) {
	// The person is not asked about a tab that would be refused after their yes.
	if !d.now.snapshot.Ended {
		if err := d.refuseSelf(ctx, d.call.Caller, d.listing, d.now); err != nil {
			return refusal{err}
		}
	}
	typing.ShowsAgent = func(now terminal.Snapshot) bool { return d.interpret(d.profiles, d.tab, now).profile != nil }
	if d.keyboard, err = d.guard.Open(ctx, d.call, d.tab, typing); err != nil && !errors.Is(err, terminal.ErrNoLock) {
		return refusal{err}
	}
	return err
}

// checkReady observes the tab, and refuses it unless the text may go in now.
func (d *delivery) checkReady(ctx context.Context) (err error) {
	d.turns = d.loadTurns(d.tab)
	for started := time.Now(); ; {
		if d.now, err = d.observe(ctx, d.profiles, answerHistory, d.tab); err != nil {
			return err
		}
		waited := time.Since(started)
		if d.stillInFlux = d.now.kind().inFlux(d, waited); !d.stillInFlux || waited > readyPatience {
			break
		}
		if err := clock.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	d.before = d.now
	if err := d.now.errIfClosed(); err != nil {
		return err
	}
	if err := d.refuseSelf(ctx, d.call.Caller, d.listing, d.now); err != nil {
		return refusal{err}
	}
	if d.Text != "" && d.expects(d.now.runtime) {
		if err := d.clearPutBack(ctx); err != nil {
			return err
		}
	}
	if d.Force && !d.now.runnerDecides() && !d.now.snapshot.Ended {
		if err := d.refuseOtherQuestion(d.now, ""); err != nil {
			return err
		}
	}
	if !d.stillInFlux && d.expects(d.now.runtime) {
		if err := d.attachLine(ctx); err != nil {
			return err
		}
	}
	return d.refuseState()
}

func (d *delivery) expects(runtime string) bool {
	expect := strings.TrimSpace(d.Expect)
	return expect == "" || strings.EqualFold(expect, runtime)
}

// refuseState checks first what force cannot lift, and then the rest.
func (d *delivery) refuseState() error {
	o, expect := d.now, strings.TrimSpace(d.Expect)
	cannotQueue := o.State == agents.Working && o.profile.HasBox() && o.profile.QueueKey() == ""
	switch {
	case o.snapshot.Ended:
		return refuse("the program in %s has exited", o.Ref()).Next("%s gives its last output", advice.Peek)
	case !d.expects(o.runtime):
		return refuse("%s runs %s, not %.40s", o.Ref(), o.runtime, expect).Next("check %s", advice.ListTabs)
	case cannotQueue && !d.NoSubmit:
		return refuse("%s is working and has no queue", o.Ref()).Next("call %s, then dispatch", advice.WaitTabs)
	case d.Force:
		return nil
	case d.leftCopy() && !d.resumes():
		return refuse("the copy that was left in %s is gone, so somebody may have sent it", o.Ref()).
			Next("give %s to send it all the same", forceOption)
	case o.departed != "" && expect == "":
		return refuse("%s has exited from %s, whose shell would run the text", o.departed, o.Ref()).
			Next("to use that shell, give %s=%s", advice.Option("expect"), o.runtime)
	case o.Dialog != "" && o.profile.HasBox() && d.call.Caller.OverMCP: // the reply has the question
		return refuse("%s is blocked by a question that Return would answer", o.Ref()).Next("answer it with %s", advice.Press)
	case o.Dialog != "":
		return refuse("%s is blocked by a question that Return would answer (%.120q)", o.Ref(), o.questionLine()).
			Next("answer it with %s", advice.Press).Next("answer it in that tab")
	case d.NoSubmit && o.cooked() && strings.Contains(d.Text, "\n"):
		return refuse("%s takes each newline for Return, so submit=false cannot hold several lines", o.Ref())
	}
	if err := o.kind().objection(d); err != nil {
		return err
	}
	if o.Draft != "" && !d.ownsDraft() {
		return refuse("%s has a draft (%.80q) that would be sent with the text", o.Ref(), o.Draft).
			Next("wait for its author, or give %s", forceOption)
	}
	return nil
}

// ownsDraft reports whether the draft is one that an earlier dispatch left, unchanged.
func (d *delivery) ownsDraft() bool {
	o := d.now
	addedTo := o.profile.HasBox() && o.profile.Exceeds(o.Draft, agents.EchoOf(d.Text))
	last := lastTurn(d.turns)
	sendsAgain := d.Text == "" && last.Submitted == checksum(o.Draft)
	return d.resumes() && !addedTo || last.Unsent == checksum(o.Draft) || sendsAgain
}

// questionLine returns the line that best says what a dialog asks.
func (o observation) questionLine() string {
	for _, line := range slices.Backward(tail(o.visible.Lines, 25)) {
		if line = strings.Trim(line, " │"); o.profile.HasBox() && strings.HasSuffix(line, "?") {
			return line
		}
	}
	return strings.Trim(o.Dialog, " │·")
}
