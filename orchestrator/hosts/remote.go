package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/panes/runner"
)

// farError is a failure that a host has reported, as opposed to a failure to reach it.
type farError string

func (e farError) Error() string { return string(e) }

// Do implements [api.Machine]. Addresses in the request are as the host knows them.
func (h *Host) Do(ctx context.Context, call api.Call, request api.Request) (api.Result, error) {
	if decision, decides := request.(*api.Decide); decides && decision.Approved {
		if err := runner.MayApprove(); err != nil { // the host cannot see where its caller runs
			return api.Result{}, err
		}
	}
	if _, starts := request.(*api.Run); starts {
		call.NewTask = cmp.Or(call.NewTask, h.set.local.Config.Home.NewTask().ID)
		h.set.taskHosts.Add(call.NewTask, h.Name)
	}
	began := time.Now()
	result, err := h.carryOut(ctx, call, request, nil)
	if cut, interrupted := errors.AsType[*interruptedError](err); interrupted {
		result, err = h.afterInterruption(ctx, call, request, cut, result.Notes, time.Since(began))
	}
	if unknown, isUnknown := errors.AsType[*api.UnknownError](err); isUnknown && polls(request) {
		unknown.Polled = refsTo(addressesOf(request), h.Name)
	}
	if !call.Caller.OverMCP {
		return h.forTerminal(request, result, err)
	}
	return result, err
}

func polls(request api.Request) bool {
	switch request.(type) {
	case *api.Poll, *api.PollMany:
		return true
	}
	return false
}

// afterInterruption takes up the wait of a command that had started when its link
// dropped. The outcome of any other request is unknown.
func (h *Host) afterInterruption(ctx context.Context, call api.Call, request api.Request, cut *interruptedError, notes []string, waited time.Duration) (api.Result, error) {
	unknown := &api.UnknownError{Cause: cut, NewTask: api.RefTo(cut.Task, h.Name), Acts: request.Effect() != api.Reads}
	run, isRun := request.(*api.Run)
	if !isRun || !cut.TaskStarted {
		return api.Result{Notes: notes}, unknown
	}
	call.NewTask = ""
	result, err := h.carryOut(ctx, call, &api.Poll{OnTask: api.OnTask{Task: cut.Task}, Polling: api.Polling{Wait: restOfWait(*run, waited)}}, nil)
	result.Notes = append(notes, result.Notes...)
	if _, answered := errors.AsType[farError](err); err != nil && !answered && ctx.Err() == nil {
		unknown.Cause, err = err, unknown
	}
	return result, err
}

// restOfWait returns what is left of a start's wait.
func restOfWait(run api.Run, waited time.Duration) api.Wait {
	wait := run.Wait
	if wait.For != nil {
		wait.For = new(max(0, *wait.For-waited))
	} else if run.Background && !wait.HasCondition() {
		wait.For = new(time.Duration)
	}
	return wait
}

// carryOut sends a request and decodes its result. Closing interrupt cancels it
// without losing a result.
func (h *Host) carryOut(ctx context.Context, call api.Call, request api.Request, interrupt <-chan struct{}) (result api.Result, err error) {
	if request.Effect() == api.Runs {
		if call.Forwarded, err = guard.ForHost(h.set.local.Config, call); err != nil {
			return result, err
		}
	}
	answer, err := h.exchangeAndAsk(ctx, wireCall{Call: call, Kind: api.KindOf(request), Request: marshal(request), request: request, interrupt: interrupt})
	if result.Notes = answer.Notes; err != nil {
		return result, err
	}
	size := len(answer.Value) + len(answer.Error) + len(strings.Join(answer.Notes, ""))
	if limit := replyLimit(request); size > limit && call.Caller.OverMCP {
		return api.Result{}, fmt.Errorf("host %s sent a reply of %d bytes, above the limit of %d; ask for less", h.Name, size, limit)
	}
	if answer.Value != nil {
		if result.Value, err = request.DecodeResult(answer.Value); err != nil {
			return api.Result{Notes: result.Notes}, fmt.Errorf("host %s sent a damaged reply: %w", h.Name, err)
		}
	}
	if answer.Error != "" {
		return result, farError(answer.Error)
	}
	h.remember(call, request, result)
	return result, nil
}

// exchangeAndAsk repeats a call with the person's answer to each question that it has.
func (h *Host) exchangeAndAsk(ctx context.Context, call wireCall) (wireResult, error) {
	const mostQuestions = 8
	ask := call.Call.Caller.Ask
	if ask != nil {
		call.Decided = map[string]api.Decision{}
	}
	var notes []string
	for range mostQuestions {
		result, err := h.exchange(ctx, call)
		notes = append(notes, result.Notes...)
		if result.Notes = notes; err != nil || result.Question == "" || ask == nil {
			return result, err
		}
		decision, err := ask("On host " + h.Name + ": " + inert(result.Question))
		if err != nil {
			h.keepNotes(notes) // the client drops this reply, and repeats the call
			return wireResult{}, err
		}
		call.Decided[result.Question] = decision
	}
	return wireResult{Notes: notes}, fmt.Errorf("host %s keeps asking for approval, so the call was given up", h.Name)
}

// remember notes the tasks that a request has found here, and follows the tab to which it has given work.
func (h *Host) remember(call api.Call, request api.Request, result api.Result) {
	for _, address := range addressesOf(request) {
		if namesTasks(request) && certainID().MatchString(address) && address[0] != '%' {
			h.set.taskHosts.Add(address, h.Name)
		}
	}
	if dispatch, dispatches := request.(*api.Dispatch); dispatches && dispatch.Target != "" {
		h.followTab(dispatch.Target, call.Caller.Thread)
	} else if spawned, spawns := result.Value.(api.Spawned); spawns {
		target, _ := spawned.Target.Split()
		h.followTab(target, call.Caller.Thread)
	}
}

// replyLimit bounds what a host can put before the model. It is well above what
// the request returns.
func replyLimit(request api.Request) int {
	const base, bytesPerCharacter = 4 << 20, 6
	if waits, limited := request.(interface{ OutputLimit() int }); limited {
		return base + bytesPerCharacter*waits.OutputLimit()
	}
	return base
}
