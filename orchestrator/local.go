// Package orchestrator carries out requests on this machine. It wires the parts
// together, resolves each call's folder and policy, and hands the request to the
// part whose job it is:
//
//	tasks      starts, awaits, reads and ends commands
//	repl       drives shells and REPLs
//	conductor  takes turns with agents in other tabs
//	workers    starts, resumes and closes those agents
//	memory     learns from past commands
//
// All of them start commands and type only through package guard.
package orchestrator

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/clients/claudecwd"
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/repl"
	"cuemux/orchestrator/tasks"
	"cuemux/orchestrator/userenv"
	"cuemux/orchestrator/workers"
	"cuemux/store"
)

// Local is this machine, as an [api.Machine]. It is safe for concurrent use.
type Local struct {
	Config config.Config
	// The parts are exported for what no request covers, since it cannot travel to
	// a host: following events, and showing a task in this terminal.
	Events    *events.Source
	Tasks     *tasks.Tasks
	Conductor *conductor.Conductor

	user    *userenv.Source
	folders *claudecwd.Tracker
	repls   *repl.Driver
	workers *workers.Workers
	// masksExplained says that a reply has told the agent what a mask is.
	masksExplained atomic.Bool
}

// New touches neither disk nor tmux, since a client waits for the server to start.
func New(c config.Config) *Local {
	l := &Local{Config: c, Events: new(events.Source), user: userenv.New(c), folders: claudecwd.NewTracker(c.Home, clients.Claude.Folder())}
	// Tasks depend on the terminals and the guard, and those depend on tasks. The closures break that
	// cycle: they run only after l.Tasks is set.
	workerRecords := roster.New(c)
	terminals := terminal.New(terminal.Config{
		Home: c.Home, Tmux: c.Tmux, Workers: workerRecords, Session: c.Session, NoITerm: c.NoITerm, Host: c.Host,
		WorkersStatus: c.TmuxSession().WorkersStatus,
		FindTask:      func(id string) (terminal.Task, error) { return l.Tasks.FindForTerminal(id) },
	})
	door := guard.New(c, l.user, guard.Windows{
		Show: func(ctx context.Context, title, question string) (string, error) {
			return l.Tasks.ShowQuestion(ctx, title, question)
		},
		Answer: func(ctx context.Context, task string) (*store.Result, bool, error) {
			return l.Tasks.AnswerTo(ctx, task)
		},
		Asking: func(ctx context.Context) string { return l.Tasks.AwaitingApproval(ctx) },
	})
	l.Tasks = tasks.New(c, tasks.Parts{Guard: door, Terminals: terminals, Events: l.Events, User: l.user})
	l.repls = repl.New(c, door, terminals, l.user)
	l.Conductor = conductor.New(c, conductor.Parts{Roster: workerRecords, User: l.user, Guard: door, Terminals: terminals, Events: l.Events, REPLs: l.repls, Mask: l.Mask})
	l.workers = workers.New(c, workers.Parts{Roster: workerRecords, Guard: door, Terminals: terminals, User: l.user, Tasks: l.Tasks, Conductor: l.Conductor})
	if c.Server {
		go l.Tasks.SettleUndos(context.Background())
	}
	return l
}

// Close lets go of everything. Tasks and workers carry on.
func (l *Local) Close() {
	l.rescueEnvFiles() // an edit may have been the agent's last step
	l.Tasks.Close()
	l.user.Close()
}

// Do implements [api.Machine].
func (l *Local) Do(ctx context.Context, call api.Call, request api.Request) (api.Result, error) {
	call, err := l.resolve(call, request)
	if err != nil {
		return api.Result{}, err
	}
	l.Tasks.SettleUndos(ctx)
	result, err := l.carryOut(advice.WithFace(ctx, call.Face), call, request)
	if err != nil && result.Value != nil && reflect.ValueOf(result.Value).IsZero() {
		result.Value = nil
	}
	result, err = l.Masked(ctx, call, request, result, err)
	if ctx.Err() == nil && l.reachesAgent(call, request) {
		result.Notes = slices.Concat(result.Notes, l.maskNotes(result))
	}
	return result, err
}

// Start starts a command whose output the caller streams, and returns notes on how it was started.
func (l *Local) Start(ctx context.Context, call api.Call, command api.Command) (*tasks.Task, []string, error) {
	call, err := l.resolve(call, &api.Run{Command: command})
	if err != nil {
		return nil, nil, err
	}
	l.Tasks.SettleUndos(ctx)
	return l.Tasks.Start(advice.WithFace(ctx, call.Face), call, command)
}

// resolve completes a call. A mistake in the settings stops only what would run or type.
func (l *Local) resolve(call api.Call, request api.Request) (_ api.Call, err error) {
	call = l.locate(call, request)
	if request.Effect() == api.Runs {
		if call.Policy, err = guard.Resolve(l.Config, call); err == nil {
			err = l.refuseMasks(call, request)
		}
	}
	return call, err
}
