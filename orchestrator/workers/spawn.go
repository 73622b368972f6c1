package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/prompts/agents"
)

// spawning is one call of [Workers.Spawn].
type spawning struct {
	*Workers
	call     api.Call
	request  api.Spawn
	profiles agents.Profiles
	// worker is the record that this start builds. For a resumed worker it begins as the old one.
	worker roster.Worker
	// earlier is the record that the label had before, if hasEarlier. isNoted says that this start has written over it.
	earlier             roster.Worker
	hasEarlier, isNoted bool
	// remains is the last turn of a resumed worker.
	remains conductor.Remains
	// setupTask is the id of the setup, once there is one.
	setupTask string
	// command is what the tab will run, with the arguments that cuemux adds.
	command string
	// madeWorktree says that the worktree is new, and can go if the start fails.
	madeWorktree bool
	notes        []string
}

// Spawn starts a command in a new tab and waits until it is ready, asks a
// question or ends. It answers no question. After an error no tab or worktree is
// left, unless the error names one. The notes say what the worker lacks.
func (ws *Workers) Spawn(ctx context.Context, call api.Call, request api.Spawn) (_ api.Spawned, notes []string, err error) {
	request.Label = strings.TrimSpace(request.Label)
	s := &spawning{Workers: ws, call: call, request: request, command: request.Command}
	if s.profiles, err = ws.conductor.Profiles(); err != nil {
		return api.Spawned{}, nil, err
	}
	if err := check(request); err != nil {
		return api.Spawned{}, nil, err
	}
	if err := s.plan(ctx); err != nil {
		return api.Spawned{}, nil, err
	}
	s.call, err = ws.guard.AdmitWorker(ctx, call, guard.Worker{
		Label: cmp.Or(request.Label, s.defaultLabel()), Dir: s.worker.Dir, Command: s.command, Setup: request.Setup, Prompt: request.Prompt,
	})
	if err != nil {
		return api.Spawned{}, nil, err
	}
	t, err := s.open(ctx)
	if err != nil {
		return api.Spawned{}, nil, err
	}
	if w := s.worker.Worktree; w != nil {
		s.notes = append(s.notes, w.MissingIgnored(ctx)...)
	}
	spawned, err := s.greet(ctx, t)
	return spawned, s.notes, err
}

func check(r api.Spawn) error {
	const longestCommand, longestLabel = 100 << 10, 200
	lacksCommand := strings.TrimSpace(r.Command) == "" && !r.Resume
	switch {
	case lacksCommand || strings.ContainsRune(r.Command, 0) || len(r.Command) > longestCommand:
		return errors.New("command must be a command line of at most 100 KB, such as claude; the task goes in prompt")
	case strings.ContainsFunc(r.Label, unicode.IsControl) || len(r.Label) > longestLabel:
		return errors.New("label must be one line of at most 200 bytes")
	case r.Backend != "" && r.Backend != api.Tmux && r.Backend != api.ITerm:
		return errors.New("backend must be tmux or iterm")
	case r.Resume && r.Label == "":
		return errors.New("resume needs the label of the worker")
	case r.Base != "" && r.Worktree == "" && !r.Resume:
		return errors.New("base needs worktree: it is where that branch starts")
	}
	return conductor.CheckText(r.Prompt, true)
}

// plan fills in the worker's record, and makes nothing.
func (s *spawning) plan(ctx context.Context) (err error) {
	if s.request.Resume {
		return s.planResume(ctx)
	}
	s.worker = roster.Worker{Project: s.roster.Project(), Command: s.command, Backend: cmp.Or(s.request.Backend, api.Tmux)}
	s.worker.Dir, err = config.Folder(s.call.Folder, s.request.Cwd)
	return err
}

// greet waits until the new tab is ready, and sends the prompt.
func (s *spawning) greet(ctx context.Context, t terminal.Terminal) (api.Spawned, error) {
	started, err := s.conductor.AwaitReady(ctx, t, conductor.Start{Command: s.command, Prompt: s.request.Prompt, Conversation: s.worker.Conversation})
	if err != nil {
		return api.Spawned{}, fmt.Errorf("%s was started, but: %w", t.Ref(), err)
	}
	if started.Gone {
		return api.Spawned{}, s.roster.Lost(s.worker)
	}
	s.recordAgent(started)
	result := api.Spawned{Tab: started.Tab}
	if s.worker.Worktree != nil {
		result.Worktree = s.worker.Worktree.Path
	}
	if prompt, isUnfinished := s.remains.Unfinished(); isUnfinished {
		result.Outcome, result.Prompt = string(transcript.Interrupted), prompt
	}
	if !started.Ready {
		result.Contents = started.Screen
	} else if want, got := s.worker.Conversation, result.ResumeUUID; want != "" && got != nil && *got != want {
		s.notes = append(s.notes, fmt.Sprintf("the agent opened another conversation than the worker's, which is %s", want))
	}
	switch {
	case s.request.Prompt == "":
	case !started.Ready:
		result.Dispatch = &api.Dispatched{TierUsed: api.Refused, Reason: advice.Note(ctx, "the prompt was not sent: the tab is not ready, as contents shows",
			"answer a question with %s, or leave it to a person; then send the prompt with %s", advice.Press, advice.Dispatch)}
	default:
		sent, _ := s.conductor.Dispatch(ctx, s.call, api.Dispatch{Address: api.Address{Target: t.Target}, Text: s.request.Prompt, NoWake: s.request.NoWake})
		if sent.State == api.Lost {
			return api.Spawned{}, s.roster.Lost(s.worker)
		}
		sent.Label = "" // the tab has it
		result.Dispatch, result.State = &sent, cmp.Or(sent.State, result.State)
	}
	return result, nil
}

// recordAgent notes which agent has started, and how to find its conversation if
// the tab is lost before its first answer.
func (s *spawning) recordAgent(started conductor.Started) {
	if started.Agent == "" {
		return
	}
	// Without a prompt, any turn in the folder would count, so the folder must be its own.
	if s.worker.Agent = started.Agent; s.request.Prompt != "" || s.worker.Worktree != nil {
		s.worker.FirstTurn = &started.FirstTurn
	}
	if now, found := s.roster.Load(s.worker.Label); found && !now.Closed && now.TabKey == s.worker.TabKey {
		_ = s.roster.Save(s.worker) // if this fails, the record that launch saved will do
	}
}
