package repl

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// typingTime is how long a REPL may take to read a line that runs nothing.
const typingTime = 10 * time.Second

// turn is one command, from its first key to the prompt after it. Its session's
// prompt and sight follow the terminal as it goes.
type turn struct {
	*session
	deadline time.Time
	check    time.Duration
	follower follower
	// first is the prompt at which the whole text began.
	first  kinds.Prompt
	result Result
}

// run types text, and returns how it left the terminal.
func (t *turn) run(ctx context.Context, text string) (memory, error) {
	whole := text
	if t.first = t.prompt; t.prompt.State == kinds.Continues {
		t.first, whole = t.last.prompt, t.last.unfinished+"\n"+text
	} else if t.first.Text == "" && t.last.prompt.Kind == t.first.Kind {
		t.first.Text = t.last.prompt.Text
	}
	plan := t.prompt.Plan(text, t.last.unfinished, t.sight)
	if len(plan.Inputs) == 0 { // A Lisp would not answer a comment.
		t.last.result = Result{Status: OK, Debugger: t.prompt.Debugger}
		return t.last, nil
	}
	if t.follower = newStream(t.terminal, t.view, t.sight.Piped); t.view.taken {
		t.follower = &history{terminal: t.terminal}
	}
	at, end, err := t.feed(ctx, plan, whole)
	ctx = context.WithoutCancel(ctx) // The tap must go, whatever happened.
	final, stopErr := t.follower.stop(ctx)
	if err != nil {
		return memory{result: Result{Status: Running}, prompt: t.first}, fmt.Errorf("the command may have been typed: %w", err)
	}
	if end == vanished && stopErr == nil && !final.ended {
		end = late
	}
	end = t.review(end, whole)
	t.collect(ctx, at, end)
	return t.conclude(end, whole, final), nil
}

// feed types each input at its prompt. It returns the prompt of the last, whose
// output is still to be collected.
func (t *turn) feed(ctx context.Context, plan kinds.Plan, whole string) (at kinds.Prompt, end ending, err error) {
	for inputs := plan.Inputs; ; {
		input := inputs[0]
		at, inputs = t.prompt, inputs[1:]
		// Half a block must not be left in the REPL, nor a paste cut short.
		if err = t.follower.send(context.WithoutCancel(ctx), input); err != nil {
			return at, end, err
		}
		switch last := len(inputs) == 0; {
		case input.Inner:
			end, err = t.await(context.WithoutCancel(ctx), input, time.Now().Add(typingTime))
		case last && at.Kind.Swallowed(whole):
			end, err = t.await(ctx, input, time.Now().Add(fair))
		default:
			end, err = t.await(ctx, input, t.deadline)
			// However short the time, a block gets its closing Return.
			for until := time.Now().Add(typingTime); err == nil && end == late && last && plan.Returns > 0 &&
				!t.started(input) && time.Now().Before(until); {
				t.prompt = at
				end, err = t.await(ctx, input, time.Now().Add(2*brief))
			}
		}
		if err != nil {
			return at, end, err
		}
		open := t.prompt.State == kinds.Continues || input.Inner && at.Kind.Shell()
		// At a first prompt an empty line would repeat a debugger's last command.
		for !open && len(inputs) > 0 && strings.TrimSpace(inputs[0].Text) == "" {
			inputs = inputs[1:]
		}
		if end == prompted && open && len(inputs) == 0 && plan.Returns > 0 {
			closing := t.sight.Return()
			closing.Pasted = input.Pasted
			inputs, plan.Returns = append(inputs, closing), plan.Returns-1
		}
		if len(inputs) == 0 {
			return at, end, nil
		}
		if end == prompted && input.Inner && !open { // A syntax error has dropped the whole block.
			return at, end, nil
		}
		failed := t.prompt.Debugger && t.prompt.Text != at.Text && at.State == kinds.Ready
		if end != prompted && end != displaced || t.prompt.Kind != at.Kind || failed {
			for _, unsent := range inputs {
				t.result.Unsent += unsent.Text + "\n"
			}
			return at, end, nil
		}
		if !input.Inner && (!input.Pasted || !open) {
			t.collect(ctx, at, end)
		}
	}
}

// started reports whether the REPL has left its editor to run input.
func (t *turn) started(input kinds.Input) bool {
	p := t.follower.progress()
	if kinds.Submitted(p.raw, input) >= 0 {
		return true
	}
	sight, _ := t.senses.sight(p.screen, p.display, 0)
	return p.answered && !sight.Raw && !input.Pasted || p.raw == nil && !sight.Raw
}

// review judges the prompt again, now that all the output is in.
func (t *turn) review(end ending, whole string) ending {
	kind := t.first.Kind
	if kind.Swallowed(whole) && t.result.Unsent == "" && end != vanished && t.prompt.State == kinds.Absent {
		t.prompt = kinds.Prompt{Kind: kind, State: kinds.Continues}
		return prompted
	}
	t.sight.Screen = t.follower.progress().screen
	now := t.driver.kinds().Recognise(t.sight, cmp.Or(t.prompt.Kind, kind))
	if end == late || end == vanished || end != prompted && (now.State != kinds.Ready || now.Text == "" || t.follower.progress().display.AltScreen) {
		return end
	}
	if fresh(now) {
		t.prompt = now
	}
	if t.prompt.WantsMore(t.first, whole) {
		t.prompt.State = kinds.Continues
	} else if t.prompt.State != kinds.Continues || t.prompt.Text == t.first.Text {
		t.prompt.State = kinds.Ready
	}
	return prompted
}

// collect adds the last input's output to the result.
func (t *turn) collect(ctx context.Context, at kinds.Prompt, end ending) {
	exchange := kinds.Exchange{At: at, Screen: t.follower.progress().screen}
	if end == prompted {
		exchange.Next = t.prompt
	}
	part := t.follower.output(ctx, exchange)
	if i := strings.LastIndex("\n"+part.Output, "\n"+t.first.Text); end == displaced && i >= 0 {
		part.Output = part.Output[:i] + part.Output[i+len(t.first.Text):]
	}
	r := &t.result
	if r.Output != "" && part.OmittedLines > 0 {
		part.OmittedLines += strings.Count(r.Output, "\n") + 1
		r.Output = ""
	} else if r.Output != "" && part.Output != "" {
		r.Output += "\n"
	}
	r.Output += part.Output
	r.OmittedLines += part.OmittedLines
	r.Reason = cmp.Or(r.Reason, part.Reason)
}

func (t *turn) conclude(end ending, whole string, final view) memory {
	left := memory{prompt: t.first, stamp: final.stamp()}
	r, advice := t.result, ""
	r.Unsent = strings.TrimSuffix(r.Unsent, "\n")
	switch {
	case end == late:
		r.Status, advice = Running, "it goes on: get_last_command with wait returns when it is done"
	case end == vanished:
		r.Status, r.Exited = OK, true
	case end == asks:
		r.Status, r.Asks, advice = Waiting, t.finding.Waiting, "it asks for input: answer through "+t.terminal.byHand()
		switch r.Asks {
		case prompts.Password:
			advice = "it asks for a password, which a person can type in " + t.terminal.name()
		case prompts.Pager:
			advice = "it is in a pager: press q through " + t.terminal.byHand()
		}
	case t.prompt.State == kinds.Continues:
		r.Status, advice, left.unfinished = Waiting, "the text is incomplete: "+t.howToFinish(), whole
	default:
		r.Status, r.Debugger = OK, t.prompt.Debugger
		if t.prompt.Kind != t.first.Kind {
			r.Kind = t.prompt.Kind.Name
		}
		left.prompt, left.before = t.prompt, final.Before()
		if before, _, found := t.prompt.Displaced(withScreen(t.sight, final.Screen)); found {
			left.before = before
		}
	}
	if r.Reason != "" && advice != "" {
		r.Reason += "; "
	}
	r.Reason += advice
	left.result = r
	return left
}

func withScreen(sight kinds.Sight, screen kinds.Screen) kinds.Sight {
	sight.Screen = screen
	return sight
}
