package repl

import (
	"context"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/editor"
	"cuemux/panes/probe"
	"cuemux/prompts"
	"cuemux/prompts/kinds"
)

// memory is how a turn left its terminal.
type memory struct {
	result Result
	// prompt is the last first-level prompt, and before the text above it.
	prompt kinds.Prompt
	before string
	stamp  string
	// empty is a line that is known to have held only the prompt.
	empty string
	// unfinished is the text of a block that the REPL wants the rest of.
	unfinished string
	// mute is the process id of a shell that did not tell an exit status when asked.
	mute int
}

// session is one call's dealings with one terminal.
type session struct {
	driver   *Driver
	asked    *kinds.Kind
	terminal terminal
	// own says that this process runs in the terminal.
	own    bool
	senses senses
	unlock func()
	last   memory

	// The latest look, and what it showed.
	view    view
	sight   kinds.Sight
	finding probe.Finding
	prompt  kinds.Prompt
}

func (d *Driver) open(ctx context.Context, request Request, exclusive bool) (*session, error) {
	asked, err := d.kinds().Named(request.Kind)
	if err != nil {
		return nil, err
	}
	s := &session{driver: d, asked: asked, unlock: func() {}}
	if err := s.reach(ctx, request, exclusive); err != nil {
		s.unlock()
		return nil, err
	}
	s.senses = newSenses(s.view.job)
	s.last, _ = d.turns.Get(s.terminal.name())
	s.recognise()
	return s, nil
}

func (s *session) close() {
	s.senses.close()
	s.unlock()
}

// unchanged reports whether the terminal is as the last turn left it.
func (s *session) unchanged() bool { return s.last.stamp == s.view.stamp() }

// nothingEntered is like unchanged, but allows a half-typed line.
func (s *session) nothingEntered() bool {
	return strings.HasPrefix(s.view.stamp(), strings.TrimSuffix(s.last.stamp, "\n"))
}

func (s *session) recognise() {
	v, last := s.view, s.last
	if s.prompt = (kinds.Prompt{}); v.ended {
		return
	}
	s.sight, s.finding = s.senses.sight(v.Screen, prompts.Display{Line: v.Line, Tail: v.Line, AltScreen: v.fullscreen}, time.Minute)
	s.prompt = s.driver.kinds().Recognise(s.sight, s.asked)
	if last.prompt.Kind != nil && last.prompt.Kind.Generic() && last.result.Status == OK && s.unchanged() {
		s.prompt = s.driver.kinds().Next(s.sight, last.prompt)
	}
	switch {
	case v.fullscreen && !s.prompt.Relayed && (s.prompt.Kind == nil || !s.prompt.Kind.Shell()):
		s.prompt = kinds.Prompt{}
	case s.continuesOurs():
		if s.prompt.State != kinds.Continues {
			s.prompt = kinds.Prompt{Kind: last.prompt.Kind, State: kinds.Continues, Text: v.Line, Relayed: last.prompt.Relayed}
		}
	case last.result.Status != OK || last.prompt.Kind == nil:
	case s.prompt.Kind == last.prompt.Kind && s.prompt.State == kinds.Doubtful && v.Line == last.empty:
		s.prompt.State = kinds.Ready
	case s.prompt.Kind == last.prompt.Kind && s.unchanged() && s.prompt.State != kinds.Ready:
		// What looks typed may be part of the prompt, or a person's typeahead.
		if s.prompt.State = kinds.Ready; s.sight.Raw && v.Line != last.empty {
			s.prompt.State = kinds.Doubtful
		}
	case s.prompt.State == kinds.Absent:
		if before, _, found := last.prompt.Displaced(s.sight); found && before == last.before {
			s.prompt = last.prompt
			s.prompt.Text = ""
		}
	}
}

func (s *session) continuesOurs() bool {
	return s.last.unfinished != "" && s.unchanged() && s.sight.Activity != prompts.Busy
}

// settle looks again until a prompt shows, for at most wait. Even without one
// it allows for a REPL that is still drawing its prompt.
func (s *session) settle(ctx context.Context, wait time.Duration) (err error) {
	const longestPause = 100 * time.Millisecond
	start := time.Now()
	for pause := time.Millisecond; s.prompt.State == kinds.Absent && !s.view.ended; pause = min(2*pause, longestPause) {
		if time.Since(start) >= max(min(wait, orchestrator.MaxWait), s.grace()) {
			break
		}
		if err = clock.Sleep(ctx, pause); err == nil {
			s.view, err = s.terminal.look(ctx, recent)
		}
		if err != nil {
			return err
		}
		s.recognise()
	}
	return nil
}

// grace is how long a REPL that shows no prompt may be only redrawing it.
func (s *session) grace() time.Duration {
	switch busy := s.sight.Activity == prompts.Busy; {
	case busy && (s.sight.Editing || s.unchanged() && s.last.result.Status == OK):
		return 1500 * time.Millisecond
	case busy && s.view.Line != "", s.sight.Raw && s.finding.Waiting == prompts.Working:
		return 300 * time.Millisecond
	}
	return 0
}

// admit returns nil if a command may be typed.
func (s *session) admit(ctx context.Context) error {
	if err := s.settle(ctx, 0); err != nil {
		return err
	}
	doubtful := s.prompt.State == kinds.Doubtful
	if doubtful {
		s.prompt.State = kinds.Ready
	}
	if s.continuesOurs() && s.prompt.Kind.Fits(s.asked) {
		return nil
	}
	if err := s.obstacle(); err != nil || !doubtful {
		return err
	}
	if typed, err := s.editor().HoldsText(ctx, s.view.Screen); err != nil || !typed {
		return err
	}
	s.prompt.State = kinds.Draft
	return s.obstacle()
}

// editor returns the REPL's line editor.
func (s *session) editor() editor.Terminal {
	return editor.Terminal{
		Write: s.terminal.write,
		Read: func(ctx context.Context) (kinds.Screen, error) {
			now, err := s.terminal.look(ctx, recent)
			return now.Screen, err
		},
		Busy:  func() bool { return s.senses.probe.Look(prompts.Display{}, 0).Activity == prompts.Busy },
		Width: s.view.width, Height: s.view.height, Relayed: s.prompt.Relayed || !s.finding.Certain,
	}
}

// obstacle says why no command can be typed, and what to do about it.
func (s *session) obstacle() error {
	name, prompt, line := s.terminal.name(), s.prompt, prompts.Printable(s.view.Line+s.view.Rest, 80)
	switch {
	case s.own:
		return fmt.Errorf("%s is the one that this agent runs in; give the REPL's pane, from tabs_list", name)
	case s.view.ended:
		return fmt.Errorf("the program in %s has exited; start the REPL again", name)
	case s.view.deaf:
		return fmt.Errorf("input to %s is turned off; its owner can turn it on with tmux select-pane -e", name)
	case prompt.State == kinds.Absent && s.finding.Waiting == prompts.Working:
		return fmt.Errorf("%s is not ready: it is busy (%s) and shows no prompt; get_last_command with wait returns when it is done", name, s.finding.Process.Name)
	case prompt.State == kinds.Absent:
		return fmt.Errorf("%s is not ready: %s is waiting (%s) at %q, which is no known prompt; answer through %s, or name the REPL's kind",
			name, s.finding.Process.Name, s.finding.Waiting, line, s.terminal.byHand())
	case !prompt.Kind.Fits(s.asked):
		return fmt.Errorf("expected a REPL of kind %s, but %s runs %s; leave kind out or give another pane", s.asked.Name, name, prompt.Kind.Name)
	case s.continuesOurs():
		return fmt.Errorf("%s waits for the rest of the last command; %s", name, s.howToFinish())
	case prompt.State == kinds.Continues:
		return fmt.Errorf("%s is not ready: someone has left a block unfinished there; ask them to finish or cancel it", name)
	case prompt.State != kinds.Ready:
		return fmt.Errorf("%s is not ready: it holds a half-typed line (%q); ask its owner to send or clear it", name, strings.TrimSpace(line))
	}
	return nil
}

func (s *session) howToFinish() string {
	return "send the rest with execute_command, or cancel with C-c through " + s.terminal.byHand()
}
