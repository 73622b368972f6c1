package hosts

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"runtime"

	"cuemux/orchestrator"
)

func (f *far) query(ctx context.Context, r request) (answer response) {
	ctx, err := orchestrator.WithPolicy(orchestrator.WithOrigin(ctx, f.Origin), r.Query.Policy)
	if err == nil {
		var value any
		value, err = f.answer(ctx, r.Key, *r.Query)
		answer.Data, _ = json.Marshal(value) // each is plain data
	}
	if err != nil {
		answer.Error = orchestrator.Explain(ctx, err)
	}
	return answer
}

func (f *far) answer(ctx context.Context, key uint64, q query) (any, error) {
	tasks, project := f.app.Tasks, f.app.Config.Project
	switch {
	case q.Kind == queryTasks && q.All:
		return tasks.List(ctx, true), nil
	case q.Kind == queryTasks:
		return tasks.Overview(ctx, project), nil
	case q.Kind == queryTabs:
		tabs, _, err := f.app.Conductor.List(ctx, "")
		return tabs, err
	case q.Kind == queryScreen:
		return f.app.Conductor.Glance(ctx, q.Backend, q.Subject)
	case q.Kind == queryDispatch && q.Dispatch != nil:
		return f.app.Conductor.Dispatch(ctx, *q.Dispatch)
	case q.Kind == queryHealth:
		health := tasks.Health(ctx)
		if _, err := f.app.Config.Settings(); err != nil {
			health.Problems = append(health.Problems, err.Error())
		}
		return Health{runtime.GOOS + "/" + runtime.GOARCH, project, string(health.Backend), health.Shell, health.Problems}, nil
	}
	task, err := tasks.FindShown(ctx, q.Subject)
	switch {
	case err != nil:
		return nil, err
	case q.Kind == queryLog:
		return nil, task.CopyLog(ctx, chunkWriter{ctx, f, key}, q.Tail)
	case q.Kind == queryGlance:
		return task.Glance(ctx)
	case q.Kind == querySend && q.Input != nil:
		return task.Send(ctx, *q.Input)
	case q.Kind == queryKill:
		return nil, task.Kill(ctx)
	case q.Kind == queryQuestion:
		return task.Runner().Question(ctx)
	case q.Kind == queryApprove || q.Kind == queryRefuse:
		return nil, task.Runner().Decide(ctx, q.Kind == queryApprove)
	}
	return nil, fmt.Errorf("unknown query %.40q", q.Kind)
}

// chunkWriter sends a query's output.
type chunkWriter struct {
	ctx context.Context
	far *far
	key uint64
}

func (w chunkWriter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.far.respond(response{Key: w.key, Chunk: bytes.Clone(p)})
	}
	return len(p), w.ctx.Err()
}
