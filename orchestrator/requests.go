package orchestrator

import (
	"context"
	"fmt"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/repl"
	"cuemux/orchestrator/tasks"
)

// carryOut hands a request to the part whose job it is.
func (l *Local) carryOut(ctx context.Context, call api.Call, request api.Request) (api.Result, error) {
	switch r := request.(type) {
	case *api.Run:
		return result(l.Tasks.Run(ctx, call, *r))
	case *api.Poll:
		return result(l.Tasks.Poll(ctx, call, *r))
	case *api.PollMany:
		return result(l.Tasks.PollMany(ctx, call, *r))
	case *api.Send:
		return result(l.Tasks.Send(ctx, call, *r))
	case *api.Kill:
		return result(l.Tasks.Kill(ctx, call, *r))
	case *api.ListTasks:
		return result(l.Tasks.List(ctx, *r), nil)
	case *api.Undo:
		return result(l.Tasks.Undo(ctx, call, *r))
	case *api.ShowChanges:
		return result(l.Tasks.ShowChanges(ctx, call, *r))

	case *api.CheckHealth:
		return result(l.health(ctx, call), nil)
	case *api.QueryHistory:
		return result(l.Tasks.Memory().Query(r.Command))
	case *api.CountHistory:
		return result(l.Tasks.Memory().Stats())
	case *api.ListCircuits:
		return result(l.Tasks.Memory().Status(), nil)
	case *api.ResetCircuit:
		return result(l.resetCircuit(r.Command), nil)

	case *api.CheckREPL:
		return result(l.repls.Ready(ctx, call, r.REPL))
	case *api.LastCommand:
		return executed(l.repls.Last(ctx, call, r.REPL))
	case *api.Execute:
		return executed(l.repls.Execute(ctx, call, r.REPL))
	case *api.Interrupt:
		return result(l.repls.Interrupt(ctx, call, r.REPL))

	case *api.ListTabs:
		return noted(l.listTabs(ctx, call, *r))
	case *api.Peek:
		return noted(l.Conductor.Peek(ctx, call.Caller, r.Address, r.TailLines))
	case *api.Search:
		return noted(l.Conductor.Search(ctx, call.Caller, *r))
	case *api.GlanceAtTab:
		return result(l.Conductor.Glance(ctx, r.Address))
	case *api.ExplainTab:
		return result(l.Conductor.Explain(ctx, call, r.Address))
	case *api.Focus:
		return result(l.Conductor.Focus(ctx, r.Address))
	case *api.Dispatch:
		sent, err := l.Conductor.Dispatch(ctx, call, *r)
		return noted(sent, wakeNotes(call, &sent, r.NoWake), err)
	case *api.Deliver:
		return result(l.Conductor.Deliver(ctx, call, *r))
	case *api.Press:
		return result(l.Conductor.Press(ctx, call, *r))
	case *api.WaitTabs:
		return noted(l.Conductor.Wait(ctx, call.Caller, *r))

	case *api.Spawn:
		spawned, notes, err := l.workers.Spawn(ctx, call, *r)
		return noted(spawned, append(notes, wakeNotes(call, spawned.Dispatch, r.NoWake)...), err)
	case *api.Close:
		return result(l.workers.Close(ctx, call, *r))
	case *api.Diff:
		return result(l.workers.Diff(ctx, call, *r))

	case *api.ReadLog:
		return result(l.Tasks.Read(ctx, call, *r))
	case api.Addressed:
		id, _ := r.Named()
		task, err := l.Tasks.FindShown(ctx, *id)
		if err != nil {
			return api.Result{}, err
		}
		return onTask(ctx, task, request)
	}
	return api.Result{}, errNoCase(request)
}

// onTask carries out the requests that need nothing but their task.
func onTask(ctx context.Context, task *tasks.Task, request api.Request) (api.Result, error) {
	switch r := request.(type) {
	case *api.CopyLog:
		return api.Result{}, task.CopyLog(ctx, r.To, r.Tail)
	case *api.ReadHeadline:
		return result(task.Headline(ctx))
	case *api.GlanceAtTask:
		return result(task.Glance(ctx))
	case *api.ReadApproval:
		return result(task.Runner().Question(ctx))
	case *api.Decide:
		return api.Result{}, task.Runner().Decide(ctx, r.Approved)
	}
	return api.Result{}, errNoCase(request)
}

func errNoCase(request api.Request) error {
	return fmt.Errorf("a bug in cuemux: nothing carries out %s", api.KindOf(request))
}

func result(value any, err error) (api.Result, error) { return api.Result{Value: value}, err }

func noted(value any, notes []string, err error) (api.Result, error) {
	return api.Result{Value: value, Notes: notes}, err
}

func executed(r repl.Result, err error) (api.Result, error) {
	if err != nil {
		return api.Result{}, err
	}
	return result(r.Executed(), nil)
}

func (l *Local) listTabs(ctx context.Context, call api.Call, request api.ListTabs) ([]api.Tab, []string, error) {
	tabs, notes, err := l.Conductor.List(ctx, call, request)
	if err == nil && request.Gone {
		tabs = append(tabs, l.workers.Gone(ctx, request)...)
	}
	if err == nil && call.Caller.OverMCP {
		notes = append(notes, l.workers.LostNotes(ctx)...)
	}
	return tabs, notes, err
}

// wakeNotes tells the caller that it may end its turn, but only if it really will be woken.
func wakeNotes(call api.Call, sent *api.Dispatched, noWake bool) []string {
	if sent == nil || !sent.Followed || noWake || !call.Caller.Wakes {
		return nil
	}
	return []string{"you will be told when it answers or asks, so you may end your turn"}
}
