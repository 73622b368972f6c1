package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"cuemux/store"
)

// answerTime is how long a runner may take beyond what it was asked to wait.
// It covers a kill, with its grace.
const answerTime = 10 * time.Second

// ErrGone means that no runner answers for the task: it has ended, or the
// runner has died. The task's folder tells which.
var ErrGone = errors.New("the task's runner is gone")

// ErrMovedOn is the ErrGone that a living runner says itself.
var ErrMovedOn = fmt.Errorf("%w: it has finished the task", ErrGone)

// ErrUnsupported means that the task's runner lacks the operation.
var ErrUnsupported = errors.New("the task was started by an older version of cuemux, which cannot do this; the task goes on unchanged")

// Client reaches one task through its runner's socket.
type Client struct{ Socket, Task string }

// open sends a request. The connection closes when ctx ends, or by release.
func (c Client) open(ctx context.Context, request message, within time.Duration) (w *wire, release func(), err error) {
	conn, err := Dial(c.Socket)
	if store.Exhausted(err) {
		return nil, nil, fmt.Errorf("the task's runner cannot be called: %w; try again with fewer calls at once", err)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrGone, err)
	}
	if within > 0 {
		_ = conn.SetDeadline(time.Now().Add(within))
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	w, request.Task = newWire(conn), c.Task
	_ = w.send(request) // a failure shows when the answer is read
	return w, func() { stop(); conn.Close() }, nil
}

func answer(ctx context.Context, w *wire) (message, error) {
	m, err := w.receive()
	switch {
	case err == nil && strings.HasPrefix(m.Error, unknownRequest):
		return m, ErrUnsupported
	case err == nil && m.Error == ErrTypedSince.Error():
		return m, ErrTypedSince
	case err == nil && m.Error == ErrUnseen.Error():
		return m, ErrUnseen
	case err == nil && m.Error != "":
		return m, errors.New(m.Error)
	case err == nil && !m.Gone, errors.Is(err, errVersion):
		return m, err
	case ctx.Err() != nil:
		return m, ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return m, errors.New("the task's runner does not answer; it may be stopped, and a kill would still end the task")
	case err == nil && m.Gone:
		return m, ErrMovedOn
	}
	return m, ErrGone
}

func (c Client) call(ctx context.Context, request message, within time.Duration) (message, error) {
	w, release, err := c.open(ctx, request, within)
	if err != nil {
		return message{}, err
	}
	defer release()
	return answer(ctx, w)
}

// Status returns the task's status, once the wait is over.
func (c Client) Status(ctx context.Context, wait Wait) (Status, error) {
	m, err := c.call(ctx, message{Op: opStatus, Wait: &wait}, wait.For+answerTime)
	if m.Status == nil {
		return Status{}, cmp.Or(err, ErrGone)
	}
	return *m.Status, nil
}

// Watch reports the task's status now and as it changes, until it is not live.
func (c Client) Watch(ctx context.Context, report func(Status)) error {
	w, release, err := c.open(ctx, message{Op: opWatch}, 0)
	if err != nil {
		return err
	}
	defer release()
	for {
		m, err := answer(ctx, w)
		if m.Status == nil {
			return err
		}
		if report(*m.Status); !m.Status.Live {
			return nil
		}
	}
}

// Send types input.
func (c Client) Send(ctx context.Context, input Input) (Receipt, error) {
	input.From = os.Getpid()
	within := answerTime
	if input.Piped {
		within = 0
	}
	m, err := c.call(ctx, message{Op: opSend, Input: &input}, within)
	return m.Receipt, err
}

// Screen returns the task's terminal as it would look now.
func (c Client) Screen(ctx context.Context) (string, error) {
	m, err := c.call(ctx, message{Op: opScreen}, answerTime)
	return m.Screen, err
}

// MarkedScreen is Screen with marks for highlighted text and the cursor.
func (c Client) MarkedScreen(ctx context.Context) (string, error) {
	m, err := c.call(ctx, message{Op: opScreen, Marked: true}, answerTime)
	return m.Screen, err
}

// Kill ends all the task's processes, and names those that it could not. A reason
// goes into the task's result.
func (c Client) Kill(ctx context.Context, reason string) (survivors []string, err error) {
	m, err := c.call(ctx, message{Op: opKill, Reason: reason}, answerTime)
	return m.Survivors, err
}

// Attachment shows a task in the caller's terminal, as its pane does.
type Attachment struct {
	wire     *wire
	release  func()
	complete bool
}

// Attach starts showing the task. With exact, which needs Spec.Streamed, the
// caller gets every byte as it was written, and the command waits for it.
func (c Client) Attach(ctx context.Context, exact bool, size *Size) (*Attachment, error) {
	w, release, err := c.open(ctx, message{Op: opAttach, Exact: exact, Size: size}, 0)
	if err != nil {
		return nil, err
	}
	if _, err := answer(ctx, w); err != nil {
		release()
		return nil, err
	}
	return &Attachment{wire: w, release: release}, nil
}

// Next returns the next output, or false once there is no more. Output is aside
// when a command without pty wrote it to /dev/tty.
func (a *Attachment) Next() (output []byte, aside, ok bool) {
	m, err := a.wire.receive()
	a.complete = m.Complete
	return m.Output, m.Aside, err == nil && !m.Complete
}

// Complete reports, after the last Next, whether an exact attachment got every byte.
func (a *Attachment) Complete() bool { return a.complete }

// Type passes on a person's keys.
func (a *Attachment) Type(keys []byte) error { return a.wire.send(message{Typed: keys}) }

// Resize passes on the size of the person's terminal.
func (a *Attachment) Resize(size Size) error { return a.wire.send(message{Size: &size}) }

// Close detaches. The task goes on.
func (a *Attachment) Close() { a.release() }

// Record returns the task's record, for when the disk has none.
func (c Client) Record(ctx context.Context) (store.Record, error) {
	m, err := c.call(ctx, message{Op: opRecord}, answerTime)
	if err != nil || m.Record == nil {
		return store.Record{}, cmp.Or(err, ErrGone)
	}
	return *m.Record, nil
}
