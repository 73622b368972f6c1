package api

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// Request is a pointer to one of the types in [requests].
type Request interface {
	Effect() Effect
	// DecodeResult reads the JSON of the request's result.
	DecodeResult(json.RawMessage) (any, error)
}

// For is a request whose result has the type R.
type For[R any] interface {
	Request
	result(R)
}

// requests lists what can be sent to a host.
var requests = []Request{
	(*Run)(nil), (*Poll)(nil), (*PollMany)(nil), (*Send)(nil), (*Kill)(nil),
	(*ListTasks)(nil), (*ReadLog)(nil), (*CopyLog)(nil), (*GlanceAtTask)(nil), (*ReadHeadline)(nil),
	(*ReadApproval)(nil), (*Decide)(nil),
	(*Undo)(nil), (*ShowChanges)(nil),
	(*CheckHealth)(nil), (*QueryHistory)(nil), (*CountHistory)(nil), (*ListCircuits)(nil), (*ResetCircuit)(nil),
	(*CheckREPL)(nil), (*LastCommand)(nil), (*Execute)(nil), (*Interrupt)(nil),
	(*ListTabs)(nil), (*Peek)(nil), (*Search)(nil), (*GlanceAtTab)(nil), (*ExplainTab)(nil), (*Focus)(nil),
	(*Dispatch)(nil), (*Deliver)(nil), (*Press)(nil), (*WaitTabs)(nil),
	(*Spawn)(nil), (*Close)(nil), (*Diff)(nil),
}

// KindOf returns the name under which a request travels.
func KindOf(request Request) string { return reflect.TypeOf(request).Elem().Name() }

// Decode reads the JSON of a request of this kind.
func Decode(kind string, data json.RawMessage) (Request, error) {
	at := slices.IndexFunc(requests, func(known Request) bool { return KindOf(known) == kind })
	if at < 0 {
		return nil, fmt.Errorf("unknown request %.40q", kind)
	}
	request := reflect.New(reflect.TypeOf(requests[at]).Elem()).Interface().(Request)
	return request, json.Unmarshal(data, request)
}

// Effect is what a request can do.
type Effect int

const (
	// Reads starts, types and ends nothing, so it is safe to repeat.
	Reads Effect = iota
	// Acts changes something, and must be carried out at most once.
	Acts
	// Runs acts by starting a command or by typing, so it needs a [Policy].
	Runs
)

// A request embeds one of these, to declare its effect and its result type.
type (
	reads[R any] struct{ returns[R] }
	acts[R any]  struct{ returns[R] }
	runs[R any]  struct{ returns[R] }
)

func (reads[R]) Effect() Effect { return Reads }
func (acts[R]) Effect() Effect  { return Acts }
func (runs[R]) Effect() Effect  { return Runs }

type returns[R any] struct{}

// result lets Do infer the result type.
func (returns[R]) result(R) {}

func (returns[R]) DecodeResult(data json.RawMessage) (any, error) {
	var value R
	err := json.Unmarshal(data, &value)
	return value, err
}

// Addressed is a request about one task or terminal, which may be on a host.
type Addressed interface {
	// Named points to the address as the caller gave it. isTask says that it must be a task's.
	Named() (address *string, isTask bool)
}
