// Package notice tells a person that a task or a worker needs them: on the
// desktop, on their tmux clients, and through a command of their own.
//
// It promises that a question is announced once, however many processes see it;
// that secrets are redacted and outside text stays text; and that no route can
// hold up another, or take longer than [routeLimit].
//
// A task's runner starts this binary for [ForTask], so that needs no server.
package notice

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts"
)

// routeLimit bounds each way of delivering a notice.
const routeLimit = 10 * time.Second

// What a notice can be about, beside a task's prompts.
const (
	// Blocked is a worker that shows a question.
	Blocked prompts.Waiting = "blocked"
	// Test is the notice that doctor sends.
	Test prompts.Waiting = "test"
)

// Notice is one question that needs a person.
type Notice struct {
	// Target is what `cuemux attach` takes: a task's id or a tab's target.
	Target string
	// ID tells the target's questions apart.
	ID      string
	Waiting prompts.Waiting
	// Title is the task's command or the worker's label, and Question what it asks.
	Title, Question string
	Project         string
}

// Delay returns how long a prompt stays open before a person is told of it. It
// returns false for one that needs nobody, and when notices are off.
func Delay(c config.Config, waiting prompts.Waiting) (time.Duration, bool) {
	on := !c.Notices.Off
	switch waiting {
	case prompts.Approval:
		return 0, on
	case prompts.Password:
		return c.Notices.AfterPassword(), on
	}
	return c.Notices.After, on && (waiting.IsQuestion() || waiting == Blocked)
}

// Delivery is what became of a notice on one route.
type Delivery struct {
	// Route is "desktop", "tmux" or "command".
	Route string
	// Skipped says why the route was not used.
	Skipped string
	Err     error
}

// Sender delivers a notice: here with [Send], or by way of another machine.
type Sender func(context.Context, Notice) error

// Here returns the sender that tells the person at this machine.
func Here(c config.Config) Sender {
	return func(ctx context.Context, n Notice) error { return Send(ctx, c, n) }
}

// Send announces a question, unless some process already has.
func Send(ctx context.Context, config config.Config, n Notice) error {
	isNew, isBurst := record(ctx, config.Home, n.Target+" "+n.ID, time.Now())
	if !isNew {
		return nil
	}
	var err error
	for _, delivery := range deliver(ctx, config, n, isBurst) {
		err = errors.Join(err, delivery.Err)
	}
	recordFailure(ctx, config.Home, err)
	return err
}

// SendTest sends a notice that asks nothing, and says what each route did.
func SendTest(ctx context.Context, config config.Config) []Delivery {
	recordFailure(ctx, config.Home, nil)
	return deliver(ctx, config, Notice{Waiting: Test, Title: "cuemux doctor", Question: "notices reach you here", Project: config.Project}, false)
}

// deliver uses all routes at once. In a burst it spares the person's screen, and
// only runs their command.
func deliver(ctx context.Context, config config.Config, n Notice, isBurst bool) []Delivery {
	ctx, cancel := context.WithTimeout(ctx, routeLimit)
	defer cancel()
	// A file with a mistake gives the defaults: the person is still told.
	settings, _ := config.Settings()
	n.Title, n.Question = displayable(n.Title, 100), displayable(n.Question, 200)
	deliveries := []Delivery{{Route: "desktop"}, {Route: "tmux"}, {Route: "command"}}
	var routes sync.WaitGroup
	use := func(d *Delivery, on bool, why string, send func() (skipped string, err error)) {
		if !on {
			d.Skipped = why
			return
		}
		routes.Go(func() { d.Skipped, d.Err = send() })
	}
	use(&deliveries[0], settings.Notify.Desktop && !isBurst, "[notify] desktop is false", func() (string, error) { return toDesktop(ctx, n) })
	use(&deliveries[1], settings.Notify.Tmux && !isBurst, "[notify] tmux is false", func() (string, error) { return toTmux(ctx, config.Tmux, n) })
	use(&deliveries[2], len(settings.Notify.Command) > 0, "[notify] names no command", func() (string, error) { return "", toCommand(ctx, settings.Notify.Command, n) })
	routes.Wait()
	return deliveries
}

// displayable returns a text without secrets or control characters, cut to a length. It redacts
// first, since half a token would not be recognised.
func displayable(text string, most int) string {
	return prompts.Printable(shellcmd.Redact(text), most)
}

// headline holds only fixed wording and the project's name.
func (n Notice) headline() string {
	need := "a command has a question"
	switch n.Waiting {
	case prompts.Password:
		need = "a command needs a password"
	case prompts.Approval:
		need = "a command needs your approval"
	case Blocked:
		need = "a worker has a question"
	case Test:
		need = "a test"
	}
	if n.Project == "" {
		return "cuemux: " + need
	}
	return "cuemux (" + prompts.Printable(filepath.Base(n.Project), 30) + "): " + need
}

// attach is the command that takes the person to the question.
func (n Notice) attach() string {
	if n.Target == "" {
		return ""
	}
	return "cuemux attach " + n.Target
}

// details returns the lines below the headline.
func (n Notice) details() (lines []string) {
	for _, line := range []string{n.Title, n.Question, n.attach()} {
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
