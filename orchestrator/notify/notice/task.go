package notice

import (
	"context"
	"strconv"
	"strings"
	"time"

	"cuemux/orchestrator/internal/clock"
	"cuemux/orchestrator/tasks"
	"cuemux/panes/runner"
	"cuemux/panes/tmux"
	"cuemux/prompts"
)

const (
	// attentionSpan is how long after their last key a person counts as looking.
	attentionSpan = 30 * time.Second
	// recheckEvery is how often to check whether they have looked away.
	recheckEvery = 2 * time.Second
)

// ForTask announces a task's prompt. While a person is looking at it, it waits
// until they have stopped, and sends nothing if the prompt is answered first.
func ForTask(ctx context.Context, send Sender, task *tasks.Task, prompt uint64) error {
	for {
		status, err := task.Status(ctx, runner.Wait{})
		if err != nil || status.Prompt != prompt || status.Waiting == prompts.Working {
			return err
		}
		question := ""
		if status.Display != nil && status.Waiting != prompts.Approval {
			question = maskedLine(status)
		}
		if status.Waiting == prompts.Input && question == "" {
			return nil // a program that only reads its input, such as a server that takes keys
		}
		if server, pane := task.Pane(ctx); !isWatched(ctx, server, pane) {
			record := task.Record()
			return send(ctx, Notice{
				Target: record.ID, ID: strconv.FormatUint(prompt, 10), Waiting: status.Waiting,
				Title: record.Command, Question: question, Project: record.Project,
			})
		}
		if err := clock.Sleep(ctx, recheckEvery); err != nil {
			return err
		}
	}
}

// maskedLine returns the line of a prompt as the log has it, where the runner has masked its secrets.
func maskedLine(status runner.Status) string {
	line := strings.TrimSpace(status.Display.Line)
	if status.Tail == nil || strings.Contains(string(status.Tail.Text), line) {
		return line
	}
	logged := strings.TrimSpace(string(status.Tail.Text))
	return logged[strings.LastIndexByte(logged, '\n')+1:]
}

func isWatched(ctx context.Context, server tmux.Server, pane string) bool {
	if !strings.HasPrefix(pane, "%") {
		return false
	}
	clients, _ := server.Clients(ctx)
	for _, client := range clients {
		if client.Watches(pane, time.Now().Add(-attentionSpan)) {
			return true
		}
	}
	return false
}
