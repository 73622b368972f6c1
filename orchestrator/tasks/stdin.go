package tasks

import (
	"context"
	"errors"

	"cuemux/panes/runner"
)

// FeedStdin passes the caller's own standard input on to a streamed command that
// this process has started. Text that is typed goes through [Tasks.Send].
func (t *Task) FeedStdin(ctx context.Context, data []byte, eof bool) error {
	if t.lease == nil {
		return errors.New("only the process that started a command has its standard input")
	}
	_, err := t.Runner().Send(ctx, runner.Input{Text: data, EOF: eof, Piped: true})
	return err
}
