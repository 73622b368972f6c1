package api

import "context"

// Machine carries out requests: on this machine, on one host, or on whichever a request names.
type Machine interface {
	// Do may change the request. A result can come beside an error.
	Do(context.Context, Call, Request) (Result, error)
}

// Result is what came of a request.
type Result struct {
	// Value has the request's result type. It is nil after a failure that left nothing to report.
	Value any
	// Notes remark on the call. They hold beside an error too.
	Notes []string
	// Undelivered holds what earlier calls had received when they were cancelled.
	Undelivered []Undelivered
}

// Undelivered is a result that its machine counts as read, but no reply has carried.
type Undelivered struct {
	// Call is the [Call.Name] of the call that was cancelled.
	Call  string
	Value any
}

// Do is [Machine.Do] for a caller that wants only the value and the notes.
func Do[R any](ctx context.Context, m Machine, call Call, request For[R]) (R, []string, error) {
	result, err := m.Do(ctx, call, request)
	value, _ := result.Value.(R)
	return value, result.Notes, err
}

// UnknownError means that a request may or may not have been carried out, since
// its host cannot be asked now.
type UnknownError struct {
	Cause error
	// NewTask is the task that the request may have started, and Polled those that it asked about.
	NewTask Ref
	Polled  []Ref
	// Acts is set if repeating the request could do something twice.
	Acts bool
}

func (e *UnknownError) Error() string {
	if e.Acts && e.NewTask == "" {
		return e.Cause.Error() + "; it may have been carried out, so check its effect before repeating it"
	}
	return e.Cause.Error()
}
