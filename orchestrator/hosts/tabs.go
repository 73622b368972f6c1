package hosts

import (
	"context"
	"reflect"

	"cuemux/orchestrator/conductor"
)

// Tabs returns the host's tabs. Targets are qualified, and texts are fit for a terminal.
func (h *Host) Tabs(ctx context.Context) ([]conductor.Tab, error) {
	tabs, err := ask[[]conductor.Tab](ctx, h, query{Kind: queryTabs}, nil)
	toOneLines(reflect.ValueOf(tabs))
	for i := range tabs {
		tabs[i].Target = h.Qualify(tabs[i].Target)
	}
	return tabs, err
}

// Glance is [conductor.Conductor.Glance] for a target on any machine.
func (s *Set) Glance(ctx context.Context, on conductor.Backend, target string) ([]string, error) {
	local, name := s.SplitTarget(target)
	if name == "" {
		return s.app.Conductor.Glance(ctx, on, target)
	}
	host, err := s.Get(name)
	if err != nil {
		return nil, err
	}
	lines, err := ask[[]string](ctx, host, query{Kind: queryScreen, Subject: local, Backend: on}, nil)
	for i, line := range lines {
		lines[i] = Inert(line)
	}
	return lines, err
}

// Dispatch is [conductor.Conductor.Dispatch] for a target on any machine.
func (s *Set) Dispatch(ctx context.Context, request conductor.DispatchRequest) (conductor.Dispatched, error) {
	local, name := s.SplitTarget(request.Target)
	if name == "" {
		return s.app.Conductor.Dispatch(ctx, request)
	}
	host, err := s.Get(name)
	if err != nil {
		return conductor.Dispatched{TierUsed: conductor.Refused, Reason: err.Error()}, err
	}
	request.Target = local
	result, err := ask[conductor.Dispatched](ctx, host, query{Kind: queryDispatch, Dispatch: &request}, nil)
	if result.Reply != nil {
		*result.Reply = Inert(*result.Reply)
	}
	result.Reason = Inert(result.Reason)
	if result.FallbackPath != "" {
		result.FallbackPath = name + ":" + Inert(result.FallbackPath)
	}
	return result, err
}
