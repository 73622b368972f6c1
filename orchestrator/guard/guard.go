// Package guard is the one door through which a command starts and text is typed.
// It applies the person's rules and sandbox, and asks the person where those demand it.
//
// It promises:
//   - a command reaches a runner only with what [Guard.Admit] has added to it;
//   - a terminal's keyboard comes only from [Guard.Open], which checks the text
//     under the terminal's lock, against the program that reads there now;
//   - a command that waited for approval in its window is checked again before it starts;
//   - a call whose policy was not resolved runs and types nothing.
//
// Asking the person ends a call, and the client then repeats it. So a caller goes
// through the door before it changes anything.
//
//	policy.go    the rules and the sandbox that apply to a call
//	start.go     commands and workers; recheck.go, after an approval
//	typing.go    text and keys; reader.go finds what reads them
//	ask.go       the person's approval, of a question from question.go
//	sandbox.go   a command's sandbox; grant.go, typing outside it
package guard

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/sandbox"
	"cuemux/orchestrator/userenv"
	"cuemux/store"
)

// Guard is the door of one process. It is safe for concurrent use.
type Guard struct {
	config  config.Config
	user    *userenv.Source
	windows Windows
	// drafts holds, by terminal, what this process has typed and has not run yet.
	drafts *lru.Cache[string, rules.Draft]
	// sandboxes holds the sandbox request of each recent task, for explaining its errors.
	sandboxes *lru.Cache[string, sandbox.Request]
	// grants holds the approvals to type into terminals outside the sandbox.
	grants *lru.Cache[typingGrant, struct{}]
}

// Windows puts a question to the person in a task's window, for a client that cannot ask.
type Windows struct {
	// Show starts a task that only asks, and returns its id.
	Show func(ctx context.Context, title, question string) (task string, err error)
	// Answer returns such a task's result, which is nil while it still asks.
	Answer func(ctx context.Context, task string) (result *store.Result, exists bool, err error)
	// Asking returns the id of a task, of any project, that waits for approval, or "".
	Asking func(ctx context.Context) string
}

// New returns a guard. It touches nothing until it is used.
func New(c config.Config, user *userenv.Source, windows Windows) *Guard {
	drafts, _ := lru.New[string, rules.Draft](256) // fails only for a size below 1
	sandboxes, _ := lru.New[string, sandbox.Request](256)
	grants, _ := lru.New[typingGrant, struct{}](256)
	return &Guard{config: c, user: user, windows: windows, drafts: drafts, sandboxes: sandboxes, grants: grants}
}

var errUnresolved = errors.New("a bug in cuemux: the call has no policy, so nothing was run or typed")
