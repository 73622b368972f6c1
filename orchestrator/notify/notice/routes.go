package notice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"cuemux/panes/tmux"
	"cuemux/prompts"
)

// messageTime is short because tmux before 3.6 draws no pane while a message shows.
const messageTime = 6 * time.Second

// toTmux shows a notice in the status line of each tmux client. The attach command comes before the
// title, since the line is narrow.
func toTmux(ctx context.Context, server tmux.Server, n Notice) (skipped string, err error) {
	text := n.headline()
	if n.Target != "" {
		text += " · " + n.attach()
	}
	shown, err := server.ShowMessage(ctx, text+" · "+n.Title, messageTime)
	switch {
	case errors.Is(err, tmux.ErrNotInstalled):
		return err.Error(), nil
	case err == nil && shown == 0:
		return "no client is attached", nil
	}
	return "", err
}

// event is what the person's command reads. Version changes when a field changes
// its meaning or goes.
type event struct {
	Version  int             `json:"version"`
	Kind     prompts.Waiting `json:"kind"`
	Target   string          `json:"target"`
	Title    string          `json:"title"`
	Question string          `json:"question"`
	Project  string          `json:"project"`
	Attach   string          `json:"attach"`
	Message  string          `json:"message"`
	Time     time.Time       `json:"time"`
}

func toCommand(ctx context.Context, command []string, n Notice) error {
	input, err := json.Marshal(event{
		Version: 1, Kind: n.Waiting, Target: n.Target, Title: n.Title, Question: n.Question, Project: n.Project,
		Attach: n.attach(), Message: n.headline() + "\n" + strings.Join(n.details(), "\n"), Time: time.Now().Truncate(time.Second),
	})
	if err != nil {
		return err
	}
	program := command[0]
	if rest, inHome := strings.CutPrefix(program, "~/"); inHome {
		program = os.Getenv("HOME") + "/" + rest
	}
	return run(ctx, program, command[1:], nil, string(input)+"\n")
}

// run gives a program a login's variables and none of the agent's. When ctx ends,
// it kills the program with its children.
func run(ctx context.Context, program string, args, moreEnv []string, input string) error {
	call := exec.CommandContext(ctx, program, args...)
	var stderr firstBytes
	call.Stdin, call.Stderr = strings.NewReader(input), &stderr
	call.Dir, call.Env = "/", append(tmux.LoginEnv(os.Environ()), moreEnv...)
	call.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	call.Cancel = func() error { return syscall.Kill(-call.Process.Pid, syscall.SIGKILL) }
	call.WaitDelay = time.Second // a child that it left in the background may hold stderr
	switch err := call.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not end within %s, and was killed", program, routeLimit)
	case len(stderr) > 0:
		return fmt.Errorf("%s: %w: %s", program, err, displayable(string(stderr), 200))
	default:
		return fmt.Errorf("%s: %w", program, err)
	}
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const most = 4096
	*b = append(*b, p[:min(len(p), most-len(*b))]...)
	return len(p), nil
}
