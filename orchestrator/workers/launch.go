package workers

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/dialect"
	"cuemux/orchestrator/internal/roster"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/worktree"
	"cuemux/orchestrator/userenv"
	"cuemux/panes/shell"
	"cuemux/store"
)

// workerVariable marks the processes of a worker, with its tab's key.
const workerVariable = "CUEMUX_WORKER"

// helpLimit is how long an agent may take to print its usage.
const helpLimit = 10 * time.Second

// git returns git with the person's environment, so that hooks and filters find their programs.
func (ws *Workers) git(ctx context.Context, call api.Call) worktree.Git {
	return worktree.Git{Environ: ws.user.For(ctx, userenv.Request{Dir: ws.config.Project, Confined: call.Policy.Confines()}).Env}
}

// launch starts the tab, records it and hands it its command.
func (s *spawning) launch(ctx context.Context) (t terminal.Terminal, err error) {
	spec, err := s.specify(ctx)
	if err != nil {
		return t, err
	}
	// One tab opens at a time: the first makes the session, and no two may get one worktree.
	unlock, err := s.lock(ctx, "workers of "+s.worker.Project, "the workers' session", lockLimit)
	if err != nil {
		return t, err
	}
	defer unlock()
	if s.worker.Worktree != nil {
		if err := s.errIfWorktreeTaken(ctx); err != nil {
			return t, err
		}
	}
	if err := s.note(roster.Attempt{OpensTab: true}); err != nil {
		return t, err
	}
	self, err := os.Executable()
	if err != nil {
		return t, err
	}
	pipe := s.config.Home.Path("tabs", rand.Text()+".pipe")
	if err = store.MakeDir(filepath.Dir(pipe)); err == nil {
		err = errors.Join(unix.Mkfifo(pipe, 0o600), os.Chmod(pipe, 0o600))
	}
	if err != nil {
		return t, fmt.Errorf("the state folder %s is unusable: %w", s.config.Home, err)
	}
	defer os.Remove(pipe)
	t, err = s.terminals.Start(ctx, s.worker.Backend, s.worker.Label, []string{self, WorkerMode, pipe})
	if errors.Is(err, terminal.ErrAbsent) && s.worker.Backend != api.Tmux {
		return t, fmt.Errorf("%w; give tmux as backend", err)
	} else if err != nil {
		return t, err
	}
	spec.Env = append(spec.Env, []byte(workerVariable+"="+t.Key()))
	// The records come first: a worker must never run that Close would not know.
	if err = s.record(ctx, t); err == nil {
		err = handOver(ctx, pipe, spec)
	}
	if s.worker.Attempt = nil; err == nil {
		err = s.roster.Save(s.worker)
	}
	if err != nil {
		_ = t.Close(ctx)
	} else if s.earlier.TabKey != "" {
		s.config.Home.ForgetTab(s.earlier.TabKey)
	}
	return t, err
}

// specify says what the tab is to run, and in which environment.
func (s *spawning) specify(ctx context.Context) (spec workerSpec, err error) {
	user := s.user.For(ctx, userenv.Request{Dir: s.worker.Dir, Code: s.command, Confined: s.call.Policy.Confines(), Policy: s.call.Policy.Environment})
	s.notes = append(s.notes, user.Notes...)
	env := slices.DeleteFunc(s.profiles.Outermost(user.Env), func(entry string) bool { return strings.HasPrefix(entry, workerVariable+"=") })
	spec = workerSpec{Version: workerSpecVersion, Dir: s.worker.Dir, Command: s.command}
	for _, entry := range env {
		spec.Env = append(spec.Env, []byte(entry))
	}
	if user.Definitions != "" {
		spec.Shell, spec.Definitions = shell.Shell(user.Shell), []byte(user.Definitions)
		return spec, nil
	}
	choice, err := dialect.Choose(dialect.Request{Text: s.command, Configured: s.config.Shell, Profile: user.Profile, ShellPath: user.ShellPath, Path: user.ShellPath})
	if spec.Shell = choice.Shell; err != nil {
		return spec, err
	}
	// An agent's shared daemon would outlive the tab, and has another worker's environment.
	call := parseAgentCall(s.command, s.profiles)
	if flag := call.noDaemonFlag(); flag != "" && usageNames(ctx, spec, env, call.program(), flag) {
		spec.Command = call.withFlag(flag)
	}
	return spec, nil
}

// usageNames reports whether a program's --help mentions a flag. A version that lacks the flag
// would refuse to start.
func usageNames(ctx context.Context, spec workerSpec, env []string, program, flag string) bool {
	ctx, cancel := context.WithTimeout(ctx, helpLimit)
	defer cancel()
	help := exec.CommandContext(ctx, string(spec.Shell), spec.Shell.Args("exec "+program+" --help")...)
	help.Dir, help.Env, help.WaitDelay, help.SysProcAttr = spec.Dir, env, time.Second, &syscall.SysProcAttr{Setsid: true}
	usage, _ := help.CombinedOutput()
	return bytes.Contains(usage, []byte(flag))
}

// record writes what Close and a later resume need.
func (s *spawning) record(ctx context.Context, t terminal.Terminal) error {
	if earlier := s.earlier; s.hasEarlier && !earlier.Closed {
		if id := s.lastConversation(earlier); id != "" && !s.request.Resume {
			s.notes = append(s.notes, fmt.Sprintf("this replaces a lost worker with the same label, whose %s conversation was %s", earlier.Agent, id))
		}
		s.worker.Former = earlier.Tab
		endProcesses(ctx, survivorsOf(earlier)) // Two agents must not work in one conversation.
	}
	if s.request.Resume {
		s.remains = s.conductor.RemainsOf(s.earlier)
	}
	s.worker.Tab, s.worker.Attempt = roster.Tab{TabKey: t.Key()}, &roster.Attempt{OpensTab: true}
	s.worker.Closed, s.worker.FirstTurn, s.worker.Unfinished = false, nil, ""
	if snapshot, err := t.Snapshot(ctx, 0); err == nil && len(snapshot.Processes()) > 0 {
		s.worker.Process = snapshot.Processes()[0].Identity()
	}
	if profile := parseAgentCall(s.command, s.profiles).profile; profile != nil {
		s.worker.Agent = profile.Name
	}
	s.worker = s.storable()
	birth := roster.Birth{Label: s.worker.Label, Project: s.worker.Project, Thread: s.call.Caller.Thread, Worktree: s.worker.Worktree}
	err := cmp.Or(s.roster.SaveBirth(t.Key(), birth), s.conductor.NoteConversation(t, s.worker.Conversation), s.conductor.CarryOver(ctx, t, s.remains), s.roster.Save(s.worker))
	if err != nil {
		return fmt.Errorf("the worker cannot be recorded: %w", err)
	}
	return nil
}
