package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/prompts/agents"
)

// SpawnRequest is a worker to start.
type SpawnRequest struct {
	// Command is run by the user's shell, in Cwd, which is relative to the project.
	Command, Cwd string
	// Label defaults to the worktree's branch, else the program's name.
	Label string
	// Worktree is a branch, new or not, to check out in a git worktree of its own.
	// A new one starts at Base, or else at HEAD.
	Worktree, Base string
	// Setup is run as a task in the worker's folder. The worker starts only if it succeeds.
	Setup string
	// Prompt is dispatched once the worker is ready.
	Prompt string
	// Backend is Tmux if empty.
	Backend Backend
	// Resume brings back the lost or closed worker with this Label. Command may then be empty.
	Resume bool
	// NoWake keeps the prompt's answer from waking the caller.
	NoWake bool
}

// Spawned is a new tab.
type Spawned struct {
	Tab
	// Worktree is the folder of the git worktree, if it has one.
	Worktree string `json:"worktree,omitempty"`
	// Dispatch says what became of the prompt.
	Dispatch *Dispatched `json:"dispatch,omitempty"`
	// Contents is the screen of a tab that is not ready.
	Contents string `json:"contents,omitempty"`
}

// spawning is one call of [Conductor.Start].
type spawning struct {
	*Conductor
	request  SpawnRequest
	profiles agents.Profiles
	// worker is the record to be. For a resumed worker it starts as the old one.
	worker workerRecord
	// command is what the tab will run, with the arguments that cuemux adds.
	command string
	// madeWorktree says that the worktree is new, and can go if the start fails.
	madeWorktree bool
	notes        []string
}

// Spawn is [Conductor.Start] without the notes.
func (c *Conductor) Spawn(ctx context.Context, request SpawnRequest) (Spawned, error) {
	spawned, _, err := c.Start(ctx, request)
	return spawned, err
}

// Start starts a command in a new tab and waits until it is ready, asks a
// question or ends. It answers no question. After an error no tab or worktree is
// left, unless the error names one. The notes say what the worker lacks.
func (c *Conductor) Start(ctx context.Context, request SpawnRequest) (_ Spawned, notes []string, err error) {
	request.Label = strings.TrimSpace(request.Label)
	s := &spawning{Conductor: c, request: request, command: request.Command}
	if s.profiles, err = c.profiles(); err != nil {
		return Spawned{}, nil, err
	}
	if err := request.check(); err != nil {
		return Spawned{}, nil, err
	}
	if err := s.plan(ctx); err != nil {
		return Spawned{}, nil, err
	}
	ctx, err = c.tasks.GuardWorker(ctx, orchestrator.Worker{
		Label: cmp.Or(request.Label, s.defaultLabel()), Dir: s.worker.Dir, Command: s.command, Setup: request.Setup, Prompt: request.Prompt,
	})
	if err != nil {
		return Spawned{}, nil, err
	}
	t, err := s.open(ctx)
	if err != nil {
		return Spawned{}, nil, err
	}
	if w := s.worker.Worktree; w != nil {
		s.notes = append(s.notes, w.MissingIgnored(ctx)...)
	}
	spawned, err := s.greet(ctx, t)
	return spawned, s.notes, err
}

func (r SpawnRequest) check() error {
	const longestCommand, longestLabel = 100 << 10, 200
	lacksCommand := strings.TrimSpace(r.Command) == "" && !r.Resume
	switch {
	case lacksCommand || strings.ContainsRune(r.Command, 0) || len(r.Command) > longestCommand:
		return errors.New("command must be a command line of at most 100 KB, such as claude; the task goes in prompt")
	case strings.ContainsFunc(r.Label, unicode.IsControl) || len(r.Label) > longestLabel:
		return errors.New("label must be one line of at most 200 bytes")
	case r.Resume && r.Label == "":
		return errors.New("resume needs the label of the worker")
	case r.Base != "" && r.Worktree == "" && !r.Resume:
		return errors.New("base needs worktree: it is where that branch starts")
	}
	return checkText(r.Prompt, true)
}

// plan fills in the worker's record, and makes nothing.
func (s *spawning) plan(ctx context.Context) (err error) {
	if s.request.Resume {
		return s.planResume(ctx)
	}
	s.worker = workerRecord{Project: s.config.Project, Command: s.command, Backend: cmp.Or(s.request.Backend, Tmux)}
	s.worker.Dir, err = orchestrator.Folder(s.config.Project, s.request.Cwd)
	return err
}

// greet waits until the new tab is ready, and sends the prompt.
func (s *spawning) greet(ctx context.Context, t terminal.Terminal) (Spawned, error) {
	o, ready, err := s.awaitReady(ctx, t)
	if err != nil {
		return Spawned{}, fmt.Errorf("%s was started, but: %w", t.Target, err)
	}
	if now, err := s.find(ctx, Address{Target: t.Target}); err == nil {
		o.Terminal = now // it has its folder by now
	}
	s.recordAgent(o)
	result := Spawned{Tab: s.entry(o)}
	if s.worker.Worktree != nil {
		result.Worktree = s.worker.Worktree.Path
	}
	if !ready {
		result.Contents = clip(o.lastLines(), outputLimit)
	} else if want, got := s.worker.Conversation, result.ResumeUUID; want != "" && got != nil && *got != want {
		s.notes = append(s.notes, fmt.Sprintf("the agent opened another conversation than the worker's, which is %s", want))
	}
	switch {
	case s.request.Prompt == "":
	case !ready:
		result.Dispatch = &Dispatched{TierUsed: Refused, Reason: advice.Note(ctx, "the prompt was not sent: the tab is not ready, as contents shows",
			"answer a question with %s, or leave it to a person; then send the prompt with %s", advice.Press, advice.Dispatch)}
	default:
		sent, _ := s.Dispatch(ctx, DispatchRequest{Address: Address{Target: t.Target}, Text: s.request.Prompt, NoWake: s.request.NoWake})
		result.Dispatch, result.State = &sent, cmp.Or(sent.State, result.State)
	}
	return result, nil
}

// recordAgent notes which agent has started, and how to find its conversation if
// the tab is lost before its first answer.
func (s *spawning) recordAgent(o observation) {
	if o.profile == nil || o.runtime != o.profile.Name {
		return
	}
	// Without a prompt, any turn in the folder would count, so the folder must be its own.
	if s.worker.Agent = o.profile.Name; s.request.Prompt != "" || s.worker.Worktree != nil {
		s.worker.FirstTurn = new(o.agent().Mark(s.request.Prompt))
	}
	if now, found := s.loadWorker(s.worker.Label); found && !now.Closed && now.TabKey == s.worker.TabKey {
		_ = s.saveWorker(s.worker) // the first record serves without this
	}
}
