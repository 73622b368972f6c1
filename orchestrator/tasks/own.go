package tasks

import (
	"context"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/store"
)

// StartOwn starts a command that cuemux itself wrote, such as a sign-in to a
// host. No rule or sandbox applies to it, and only a person can type into it.
func (ts *Tasks) StartOwn(ctx context.Context, command api.Command) (*Task, error) {
	return ts.startOwn(ctx, command, "")
}

func (ts *Tasks) startOwn(ctx context.Context, command api.Command, question string) (*Task, error) {
	t, _, err := ts.start(ctx, guard.Own(api.Call{Folder: ts.ProjectFolder()}), launch{Command: command, own: true, question: question})
	return t, err
}

// ShowQuestion serves as [guard.Windows.Show].
func (ts *Tasks) ShowQuestion(ctx context.Context, title, question string) (id string, err error) {
	t, err := ts.startOwn(ctx, api.Command{Text: "echo approved: repeat the call", Description: "approval: " + title, Dir: "/"}, question)
	if err != nil {
		return "", err
	}
	return t.record.ID, nil
}

// AnswerTo serves as [guard.Windows.Answer].
func (ts *Tasks) AnswerTo(ctx context.Context, id string) (result *store.Result, exists bool, err error) {
	t, _ := ts.Find(id)
	if t == nil {
		return nil, false, nil
	}
	status, err := t.Status(ctx, noWait)
	return status.Result, true, err
}
