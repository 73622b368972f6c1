package workers

import (
	"bytes"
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
	"cuemux/orchestrator/conductor"
	"cuemux/orchestrator/internal/dialect"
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

// withGitEnviron lets git's hooks and filters find the person's programs.
func (ws *Workers) withGitEnviron(ctx context.Context, call api.Call) context.Context {
	return worktree.WithEnviron(ctx, ws.user.For(ctx, userenv.Request{Dir: ws.config.Project, Confined: call.Policy.Confines(), Policy: call.Policy.Environment}).Env)
}

// launch starts the tab, records it and hands it its command.
func (s *spawning) launch(ctx context.Context, tabs []terminal.Terminal) (t terminal.Terminal, err error) {
	if err := s.claim(tabs); err != nil {
		return t, err
	}
	spec, err := s.specify(ctx)
	if err != nil {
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
	if err != nil {
		_ = t.Close(ctx)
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

// usageNames reports whether a program's --help has the flag. Older versions refuse it.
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
	if earlier, known := s.loadWorker(s.worker.Label); known {
		if id := s.lastConversation(earlier); id != "" && !earlier.Closed && !s.request.Resume {
			s.notes = append(s.notes, fmt.Sprintf("this replaces a lost worker with the same label, whose %s conversation was %s", earlier.Agent, id))
		}
		s.config.Home.ForgetTab(earlier.TabKey)
	}
	s.worker.TabKey, s.worker.Closed, s.worker.FirstTurn = t.Key(), false, nil
	if snapshot, err := t.Snapshot(ctx, 0); err == nil && len(snapshot.Processes()) > 0 {
		s.worker.Process = snapshot.Processes()[0].Identity()
	}
	if profile := parseAgentCall(s.command, s.profiles).profile; profile != nil {
		s.worker.Agent = profile.Name
	}
	s.worker = s.storable()
	birth := conductor.Birth{Thread: s.call.Caller.Thread, Worktree: s.worker.Worktree}
	return errors.Join(s.conductor.RecordBirth(t, birth, s.worker.Conversation), s.saveWorker(s.worker))
}
