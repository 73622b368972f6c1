package repl

import (
	"context"
	"fmt"
	"strings"

	"cuemux/orchestrator/internal/advice"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// admit returns nil if a command may be typed.
func (s *session) admit(ctx context.Context) error {
	if err := s.awaitPrompt(ctx, 0); err != nil {
		return err
	}
	if s.forbidden == nil && s.continuesOurs() && s.prompt.State == kinds.Continues && s.prompt.Kind.Fits(s.asked) {
		return nil
	}
	if s.prompt.State == kinds.Doubtful { // Not even Left is pressed where nothing may be typed.
		s.prompt.State = kinds.Ready
		if err := s.whyNotReady(); err != nil {
			return err
		}
		s.prompt.State = kinds.Doubtful
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	return s.whyNotReady()
}

// settle asks the line editor whether a doubtful line holds typed text.
func (s *session) settle(ctx context.Context) error {
	if s.prompt.State != kinds.Doubtful {
		return nil
	}
	typed, err := s.editor().HoldsText(ctx, s.snapshot.Screen)
	if s.prompt.State = kinds.Ready; typed {
		s.prompt.State = kinds.Draft
	}
	return err
}

// whyNotReady says why no command can be typed, and what to do about it.
func (s *session) whyNotReady() error {
	name, prompt, line := s.terminal.Name(), s.prompt, prompts.Printable(s.snapshot.Line+s.snapshot.Rest, 80)
	switch {
	case s.forbidden != nil:
		return s.forbidden
	case s.snapshot.Ended:
		return fmt.Errorf("the program in %s has exited; start the REPL again", name)
	case s.snapshot.InputOff:
		return fmt.Errorf("input to %s is turned off; its owner can turn it on with tmux select-pane -e", name)
	case prompt.State == kinds.Absent && s.finding.Waiting == prompts.Working:
		return advice.Errorf("%s is not ready: it is busy (%s) and shows no prompt", name, s.finding.Process.Name).Next(waitStep, advice.LastCommand)
	case prompt.State == kinds.Absent:
		return advice.Errorf("%s is not ready: %s is waiting (%s) at %q, which is no known prompt", name, s.finding.Process.Name, s.finding.Waiting, line).
			Next("answer through %s, or give kind=generic if that is a REPL's prompt", s.keyboard())
	case !prompt.Kind.Fits(s.asked):
		return fmt.Errorf("expected a REPL of kind %s, but %s runs %s; leave kind out or give another pane", s.asked.Name, name, prompt.Kind.Name)
	case s.continuesOurs():
		return advice.Errorf("%s waits for the rest of the last command", name).Next(finishStep, advice.Execute, s.keyboard())
	case prompt.State == kinds.Continues:
		return fmt.Errorf("%s is not ready: someone has left a block unfinished there; ask them to finish or cancel it", name)
	case prompt.State != kinds.Ready:
		return fmt.Errorf("%s is not ready: it holds a half-typed line (%q); ask its owner to send or clear it", name, strings.TrimSpace(line))
	}
	return nil
}

// Next steps that both a refusal and a result may give.
const (
	waitStep   = "%s with wait returns when it is done"
	finishStep = "send the rest with %s, or cancel with C-c through %s"
)

// keyboard is how a caller sends input that is no command.
func (s *session) keyboard() advice.Action {
	if s.task != nil {
		return advice.Send
	}
	return func(f advice.Face) string {
		if f.Dispatch == "" || f.Press == "" {
			return ""
		}
		return f.Dispatch + " or " + f.Press + " with target " + s.target
	}
}
