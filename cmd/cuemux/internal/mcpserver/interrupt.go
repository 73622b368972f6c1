package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/prompts"
)

// cancelledError is the cause of a call that the client has cancelled.
type cancelledError struct {
	reason string
	// gone is closed once the client has disconnected.
	gone <-chan struct{}
}

func (cancelledError) Error() string { return "the client cancelled the request" }

// abandoned remembers commands whose call was cancelled, so that the model never saw their
// task ids. A later reply names each of them once.
type abandoned struct {
	mu     sync.Mutex
	starts []*start
}

// start is a call that starts a command.
type start struct {
	// name stands for the command in a note, and thread is the conversation that made the call.
	name, thread string
	began        time.Time
	// fate says what became of the command, once the call is known to be lost.
	fate string
}

func (a *abandoned) add(s *start) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.starts = append(a.starts, s)
}

// settle sets a start's fate, or with "" forgets it.
func (a *abandoned) settle(s *start, fate string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.starts = slices.DeleteFunc(a.starts, func(other *start) bool { return other == s })
	s.fate = fate
	if fate != "" {
		a.starts = append(a.starts, s)
	}
}

// notesFor returns the notes about a caller's lost calls, and forgets those calls. began is
// when the present call started.
func (a *abandoned) notesFor(caller api.Caller, began time.Time) (notes []string) {
	// Some clients cancel without telling us. They make the calls of one step together and await
	// them all, so a call that is still open from an earlier step must have been given up.
	const oneStep = time.Second
	client := clients.Calling(caller.Client)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.starts = slices.DeleteFunc(a.starts, func(s *start) bool {
		switch {
		case s.thread != caller.Thread:
			return false
		case s.fate != "":
			notes = append(notes, fmt.Sprintf("%s, of a cancelled call, %s", s.name, s.fate))
		case client != nil && client.CancelsSilently && began.Sub(s.began) > oneStep:
			notes = append(notes, fmt.Sprintf("%s, of an earlier call, is still running", s.name))
		default:
			return false
		}
		return true
	})
	return notes
}

// run carries out the start of a command. If the person interrupts the call, a
// foreground command ends with it. A time limit or the client's exit ends nothing.
func (c *call) run(ctx context.Context, request *api.Run) (api.Reply, error) {
	c.NewTask = c.config.Home.NewTask().ID
	s := &start{name: "task " + c.NewTask, thread: c.Caller.Thread, began: time.Now()}
	c.abandoned.add(s)
	reply, err := ask(ctx, c, request)
	cancelled, isCancelled := errors.AsType[cancelledError](context.Cause(ctx))
	if !isCancelled || reply.Result != nil {
		c.abandoned.settle(s, "")
		return reply, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	person, task, fate := api.Call{Face: c.Face}, api.OnTask{Task: c.NewTask}, ""
	if _, _, missing := api.Do(ctx, c.machine, person, &api.ReadHeadline{OnTask: task}); missing == nil {
		fate = "was left running; zsh_poll gives its output"
	}
	c.abandoned.settle(s, fate)
	if fate != "" && !request.Background && clients.Interrupted(c.Caller, cancelled.reason, metaOf(c.meta), cancelled.gone) {
		if _, _, failed := api.Do(ctx, c.machine, person, &api.Kill{OnTask: task}); failed == nil {
			c.abandoned.settle(s, "was ended, since the person interrupted it")
		}
	}
	return reply, err
}

// execute types a command at a REPL. If the person interrupts the call, the command gets a Ctrl-C.
func (c *call) execute(ctx context.Context, request api.REPL) (any, error) {
	reply, err := relay(ctx, c, &api.Execute{REPL: request})
	cancelled, isCancelled := errors.AsType[cancelledError](context.Cause(ctx))
	if !isCancelled || !clients.Interrupted(c.Caller, cancelled.reason, metaOf(c.meta), cancelled.gone) {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	if pressed, _, _ := api.Do(ctx, c.machine, c.Call, &api.Interrupt{REPL: request}); pressed {
		s := &start{name: prompts.Printable(request.Command, 40), thread: c.Caller.Thread}
		c.abandoned.settle(s, "got a Ctrl-C, since the person interrupted it")
	}
	return reply, err
}

func metaOf(meta *mcp.Meta) map[string]any {
	if meta == nil {
		return nil
	}
	return meta.AdditionalFields
}
