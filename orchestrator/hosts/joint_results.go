package hosts

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"cuemux/orchestrator/api"
	"cuemux/prompts/agents"
	"cuemux/store"
)

var errNoMachine = errors.New("no machine could be reached")

// joinReplies joins the outcomes of a poll. A machine's failure becomes a reply of
// its own, so that the others' output is not lost.
func joinReplies(call api.Call, outcomes []shareOutcome) (result api.Result, err error) {
	var joined api.Replies
	reached := false
	for _, o := range outcomes {
		result.Notes, reached = append(result.Notes, o.Notes...), reached || o.silence == nil
		switch own, _ := o.Value.(api.Replies); {
		case o.silence != nil:
			result.Notes = append(result.Notes, call.Explain(o.silence))
			for _, task := range refsTo(addressesOf(o.request), o.host) {
				joined.List = append(joined.List, api.Reply{ID: task, State: api.Unknown})
			}
		case o.failure != nil:
			joined.List, err = append(joined.List, api.Reply{State: store.Failed, Output: call.Explain(o.failure)}), o.failure
		default:
			joined.List = append(joined.List, own.List...)
		}
	}
	if result.Value = joined; !reached {
		err = errNoMachine
	}
	return result, err
}

// joinTabs joins the outcomes of a wait for tabs.
func joinTabs(call api.Call, outcomes []shareOutcome, all bool) (result api.Result, err error) {
	joined := api.Waited{Tabs: []api.WaitedTab{}}
	var failures []string
	answered, reached := 0, 0
	for _, o := range outcomes {
		for _, note := range o.Notes {
			if !slices.Contains(result.Notes, note) {
				result.Notes = append(result.Notes, note)
			}
		}
		if o.silence != nil {
			result.Notes = append(result.Notes, call.Explain(o.silence))
			for _, target := range refsTo(addressesOf(o.request), o.host) {
				joined.Tabs = append(joined.Tabs, api.WaitedTab{Target: target, State: agents.Unknown})
			}
			continue
		}
		answered++
		own, _ := o.Value.(api.Waited)
		if joined.Tabs = append(joined.Tabs, own.Tabs...); o.failure != nil {
			failures = append(failures, call.Explain(o.failure))
		} else if !own.TimedOut {
			reached++
		}
	}
	if answered == 0 {
		failures = append(failures, errNoMachine.Error())
	}
	joined.TimedOut = len(failures) == 0 && (reached == 0 || all && reached < len(outcomes))
	if joined.Error = strings.Join(slices.Compact(failures), "; "); joined.Error != "" {
		err = errors.New(joined.Error)
	}
	result.Value = joined
	return result, err
}

// undelivered holds what some machines had already returned when the client
// cancelled a joint wait. They count it as read, so the next reply carries it.
type undelivered struct {
	mu      sync.Mutex // guards results
	results []api.Undelivered
}

func (u *undelivered) keep(call string, outcomes []shareOutcome) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, o := range outcomes {
		if o.silence == nil && o.failure == nil {
			u.results = append(u.results, api.Undelivered{Call: call, Value: o.Value})
		}
	}
}

func (u *undelivered) take() (results []api.Undelivered) {
	u.mu.Lock()
	defer u.mu.Unlock()
	results, u.results = u.results, nil
	return results
}
