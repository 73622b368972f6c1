package notice

import (
	"context"

	"cuemux/cmd/cuemux/internal/app"
	"cuemux/orchestrator"
)

// ForWorkers announces each question that is left open by a worker to which this
// process has dispatched. It returns at once, and works until ctx ends.
func ForWorkers(ctx context.Context, a *app.App) {
	delay, on := Delay(Blocked)
	if !on {
		return
	}
	subscription := a.Tasks.Events().Subscribe()
	go func() {
		defer subscription.Close()
		for {
			events, err := subscription.Next(ctx)
			if err != nil {
				return
			}
			for _, e := range events {
				if e.Tab && e.Kind == orchestrator.Asked {
					go func() {
						if sleep(ctx, delay) {
							forWorker(ctx, a, e.Subject, e.ID)
						}
					}()
				}
			}
		}
	}()
}

// forWorker is [ForTask] for a tab.
func forWorker(ctx context.Context, a *app.App, target, questionID string) {
	for {
		label, question, err := a.Conductor.OpenQuestion(ctx, target)
		if err != nil || question == nil || question.ID != questionID {
			return
		}
		if !isWatched(ctx, a.Config.Tmux, target) {
			// Send records its own failure, for doctor.
			_ = Send(ctx, a.Config, Notice{Target: target, ID: questionID, Waiting: Blocked, Title: label, Question: question.Text, Project: a.Config.Project})
			return
		}
		if !sleep(ctx, recheckEvery) {
			return
		}
	}
}
