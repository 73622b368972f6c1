package hosts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"cuemux/orchestrator"
	"cuemux/orchestrator/conductor"
	"cuemux/panes/runner"
	"cuemux/prompts"
)

// query is a request of the command line or the dashboard. It marks no output as
// read, is not in the journal and is never sent twice.
type query struct {
	Kind queryKind `json:"kind"`
	// Subject is a task's id or a tab's target.
	Subject  string                     `json:"subject,omitempty"`
	All      bool                       `json:"all,omitempty"`
	Backend  conductor.Backend          `json:"backend,omitempty"`
	Tail     orchestrator.Tail          `json:"tail,omitzero"`
	Input    *runner.Input              `json:"input,omitempty"`
	Dispatch *conductor.DispatchRequest `json:"dispatch,omitempty"`
	// Policy is as in [Call], for a query that types.
	Policy json.RawMessage `json:"policy,omitempty"`
}

type queryKind string

const (
	queryTasks    queryKind = "tasks"
	queryTabs     queryKind = "tabs"
	queryHealth   queryKind = "health"
	queryScreen   queryKind = "screen"
	queryDispatch queryKind = "dispatch"
	queryLog      queryKind = "log"
	queryGlance   queryKind = "glance"
	querySend     queryKind = "send"
	queryKill     queryKind = "kill"
	queryQuestion queryKind = "question"
	queryApprove  queryKind = "approve"
	queryRefuse   queryKind = "refuse"
)

// ask sends a query. A value may come beside an error.
func ask[T any](ctx context.Context, h *Host, q query, output io.Writer) (value T, err error) {
	types := q.Kind == querySend || q.Kind == queryDispatch
	if types {
		if q.Policy, err = h.set.app.Tasks.ExportPolicy(ctx); err != nil {
			return value, err
		}
	}
	l, err := h.connectQuietly(ctx)
	if err != nil {
		return value, err
	}
	answer, err := l.roundTrip(ctx, request{Op: opQuery, Key: h.lastKey.Add(1), Query: &q}, output)
	if err == nil && answer.Data != nil {
		err = json.Unmarshal(answer.Data, &value)
	}
	switch {
	case errors.Is(err, errDropped) && types:
		return value, fmt.Errorf("host %s: %w; the text may have arrived", h.Name, err)
	case err != nil:
		return value, fmt.Errorf("host %s: %w", h.Name, err)
	case answer.Error != "":
		return value, fmt.Errorf("host %s: %s", h.Name, prompts.Printable(answer.Error, 1000))
	}
	return value, nil
}

// connectQuietly is connect, with the way to sign in added to its error.
func (h *Host) connectQuietly(ctx context.Context) (*link, error) {
	l, err := h.connect(ctx)
	if errors.Is(err, errNeedsSignIn) && h.Settings().SSH != "" {
		err = fmt.Errorf("%w; sign in with `cuemux host connect %s`", err, h.Name)
	}
	return l, err
}

// Health says how commands would run on a host.
type Health struct {
	Platform, Project, Backend, Shell string
	// Problems says what is degraded there.
	Problems []string
}

func (h Health) String() string {
	return fmt.Sprintf("%s, in %s, with %s on %s", h.Platform, h.Project, h.Shell, h.Backend)
}

// Health connects, which copies cuemux to the host if need be, and asks it.
func (h *Host) Health(ctx context.Context) (Health, error) {
	health, err := ask[Health](ctx, h, query{Kind: queryHealth}, nil)
	toOneLines(reflect.ValueOf(&health))
	return health, err
}
