package notice

import (
	"context"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/internal/events"
)

// ForWorkers announces each question that is left open by a worker to which this
// process has dispatched. It returns at once, and works until ctx ends.
func ForWorkers(ctx context.Context, send Sender, local *orchestrator.Local) {
	delay, on := Delay(local.Config, Blocked)
	if !on {
		return
	}
	subscription := local.Events.Subscribe()
	go func() {
		defer subscription.Close()
		for {
			news, err := subscription.Next(ctx)
			if err != nil {
				return
			}
			for _, e := range news {
				if e.Tab && e.Kind == events.Asked {
					go func() {
						if clock.Sleep(ctx, delay) == nil {
							forWorker(ctx, send, local, e.Subject, e.ID)
						}
					}()
				}
			}
		}
	}()
}

// forWorker is [ForTask] for a tab.
func forWorker(ctx context.Context, send Sender, local *orchestrator.Local, target, questionID string) {
	for {
		label, question, err := local.Conductor.OpenQuestion(ctx, target)
		if err != nil || question == nil || question.ID != questionID {
			return
		}
		if !isWatched(ctx, local.Config.Tmux, target) {
			// A sender records its own failure, for doctor.
			_ = send(ctx, Notice{Target: target, ID: questionID, Waiting: Blocked, Title: label, Question: local.Mask(question.Text), Project: local.Config.Project})
			return
		}
		if clock.Sleep(ctx, recheckEvery) != nil {
			return
		}
	}
}
