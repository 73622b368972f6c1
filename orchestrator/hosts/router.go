package hosts

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
)

// Do implements [api.Machine]. No package below this one knows of hosts.
func (s *Set) Do(ctx context.Context, call api.Call, request api.Request) (api.Result, error) {
	result, err := s.route(ctx, call, request)
	// Undelivered results go only with a reply that will be shown. A failure may be a request for
	// approval, whose reply the client drops, and a call without a name is internal.
	if err == nil && ctx.Err() == nil && call.Name != "" {
		result.Undelivered = s.undelivered.take()
	}
	return result, err
}

func (s *Set) route(ctx context.Context, call api.Call, request api.Request) (_ api.Result, err error) {
	host := strings.TrimSpace(call.Host)
	if host != "" {
		if _, err := s.Get(host); err != nil {
			return api.Result{}, err
		}
	}
	switch r := request.(type) {
	case *api.PollMany:
		return s.pollMany(ctx, call, host, *r)
	case *api.WaitTabs:
		return s.waitTabs(ctx, call, host, *r)
	case api.Addressed:
		if address, isTask := r.Named(); *address != "" {
			if *address, host, err = s.locate(*address, isTask, host); err != nil {
				return api.Result{}, err
			}
		}
	}
	return s.on(ctx, host, call, request)
}

// on gives a request to one machine.
func (s *Set) on(ctx context.Context, name string, call api.Call, request api.Request) (api.Result, error) {
	if name != "" {
		host, err := s.Get(name)
		if err != nil {
			return api.Result{}, err
		}
		result, err := host.Do(ctx, call, request)
		return s.local.Masked(ctx, call, request, result, err) // the host knows only its own secrets
	}
	result, err := s.local.Do(ctx, call, request)
	if health, isHealth := result.Value.(api.Health); isHealth {
		health.Hosts = s.states()
		result.Value = health
	}
	return result, err
}

// share is the part of a wait that concerns one machine. Its host is "" for this one.
type share struct {
	host    string
	request api.Request
	// instant is the same request without its wait.
	instant api.Request
}

// divide sorts addresses by machine, in the order in which the machines are named.
// It calls own with each address's index, its machine, and the address as known there.
func (s *Set) divide(addresses []string, isTask bool, named string, own func(i int, host, id string)) (hosts []string, err error) {
	for i, address := range addresses {
		id, host, err := s.locate(address, isTask, named)
		if err != nil {
			return nil, err
		}
		if own(i, host, id); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	if len(hosts) == 0 {
		hosts = []string{named}
	}
	return hosts, nil
}

func (s *Set) pollMany(ctx context.Context, call api.Call, named string, whole api.PollMany) (api.Result, error) {
	const usualOutput, leastOutput = 30000, 4000
	tasks := map[string][]string{}
	hosts, err := s.divide(whole.Tasks, true, named, func(_ int, host, id string) { tasks[host] = append(tasks[host], id) })
	if err != nil {
		return api.Result{}, err
	}
	var shares []share
	for _, host := range hosts {
		own := whole
		if own.Tasks = tasks[host]; len(hosts) == 1 {
			return s.on(ctx, host, call, &own)
		}
		total := cmp.Or(whole.MaxOutput, usualOutput)
		total = min(total, cmp.Or(call.Caller.ReplyBytes, total))
		own.MaxOutput = max(min(total, leastOutput), total/len(whole.Tasks)*len(own.Tasks))
		instant := own
		instant.For = new(time.Duration)
		shares = append(shares, share{host, &own, &instant})
	}
	outcomes, err := s.waitOnAll(ctx, call, shares, whole.All)
	if err != nil {
		return api.Result{}, err
	}
	return joinReplies(call, outcomes)
}

func (s *Set) waitTabs(ctx context.Context, call api.Call, named string, whole api.WaitTabs) (api.Result, error) {
	targets, tabs := make([]string, len(whole.Tabs)), map[string][]api.Address{}
	for i, tab := range whole.Tabs {
		targets[i] = tab.Target
	}
	hosts, err := s.divide(targets, false, named, func(i int, host, id string) {
		tab := whole.Tabs[i]
		tab.Target = id
		tabs[host] = append(tabs[host], tab)
	})
	if err != nil {
		return api.Result{}, err
	} else if len(hosts) > 1 && slices.Contains(targets, "") {
		return api.Result{}, errors.New("window and tab do not say on which machine; name every tab in targets")
	}
	var shares []share
	for _, host := range hosts {
		own := whole
		if own.Tabs = tabs[host]; len(hosts) == 1 {
			return s.on(ctx, host, call, &own)
		}
		instant := own
		instant.Timeout = 0
		shares = append(shares, share{host, &own, &instant})
	}
	outcomes, err := s.waitOnAll(ctx, call, shares, whole.All)
	if err != nil {
		return api.Result{}, err
	}
	slices.SortFunc(outcomes, func(a, b shareOutcome) int { return slices.Index(hosts, a.host) - slices.Index(hosts, b.host) })
	return joinTabs(call, outcomes, whole.All)
}
