// Package advice is the orchestrator's typed error: a cause and a next step.
//
// The step refers to an [Action], never to a tool or command, because the same
// error may reach a model over MCP or a person on the command line. Each of
// these faces supplies its own names in the call's context.
//
//	advice.Errorf("task %s is not running", id).Next("%s gives its output", advice.Poll)
//
// An error may be wrapped freely. Use [Text], not Error, wherever it becomes
// part of a result, since Error gives only the cause.
package advice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Error is a cause with a next step.
type Error struct {
	cause error
	// steps are alternatives. A face gets the first one that it can carry out.
	steps []step
}

type step struct {
	format string
	args   []any
}

// Errorf returns an error whose cause is formatted as by fmt.Errorf, %w included.
func Errorf(format string, args ...any) *Error { return &Error{cause: fmt.Errorf(format, args...)} }

// Next returns the error with a next step. Each [Action] among the arguments is
// replaced by the face's name for it. A further call adds an alternative, for
// faces that lack one of the earlier step's actions.
func (e *Error) Next(format string, args ...any) *Error {
	return &Error{e.cause, append(slices.Clip(e.steps), step{format, args})}
}

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }

// Text returns the error's message followed by its next step, in the words of
// the call's face. Where errors are nested, the outermost step applies.
func Text(ctx context.Context, err error) string {
	// A cause may quote an argument, of any size.
	const longest = 16000
	cause := err.Error()
	if len(cause) > longest {
		cause = strings.ToValidUTF8(cause[:longest/2]+" […] "+cause[len(cause)-longest/2:], "")
	}
	for inner := err; ; {
		advised, found := errors.AsType[*Error](inner)
		if !found {
			return cause
		}
		for _, s := range advised.steps {
			if words := Say(ctx, s.format, s.args...); words != "" {
				return cause + "; " + words
			}
		}
		inner = advised.cause
	}
}

// Say formats a step without an error, as for a note. It returns "" if the call's face lacks one of
// the step's actions.
func Say(ctx context.Context, format string, args ...any) string {
	face, _ := ctx.Value(faceKey{}).(Face)
	args = slices.Clone(args)
	for i, arg := range args {
		if action, isAction := arg.(Action); isAction {
			if args[i] = action(face); args[i] == "" {
				return ""
			}
		}
	}
	return fmt.Sprintf(format, args...)
}

// Note joins a remark and a step, or gives the remark alone if the call's face
// cannot carry out the step.
func Note(ctx context.Context, remark, format string, args ...any) string {
	if words := Say(ctx, format, args...); words != "" {
		return remark + "; " + words
	}
	return remark
}
