package conductor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"

	"cuemux/orchestrator"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/shell"
	"cuemux/prompts/agents"
	"cuemux/store"
)

// SpawnRequest is a worker to start.
type SpawnRequest struct {
	// Command is run by the user's shell, in Cwd, which is relative to the project.
	Command, Cwd string
	// Label defaults to the worktree's branch, else the program's name.
	Label string
	// Worktree is a branch, new or not, to check out in a git worktree of its own.
	Worktree string
	// Prompt is dispatched once the worker is ready.
	Prompt string
	// Backend is Tmux if empty.
	Backend Backend
}

// Spawned is a new tab.
type Spawned struct {
	Tab
	// Worktree is the folder of the git worktree, if one was made.
	Worktree string `json:"worktree,omitempty"`
	// Dispatch says what became of the prompt.
	Dispatch *Dispatched `json:"dispatch,omitempty"`
	// Contents is the screen of a tab that is not ready.
	Contents string `json:"contents,omitempty"`
}

// spawnRecord says that Spawn made the tab.
type spawnRecord struct {
	// Thread is the conversation that asked for it, if the client told.
	Thread   string    `json:"thread"`
	Worktree *worktree `json:"worktree"`
}

func (*spawnRecord) fileKind() string { return "born" }

// Spawn starts a command in a new tab and waits until it is ready, asks a
// question or ends. It answers no question. After an error no tab is left,
// unless the error names one.
func (c *Conductor) Spawn(ctx context.Context, request SpawnRequest) (Spawned, error) {
	profiles, err := c.profiles()
	if err != nil {
		return Spawned{}, err
	}
	o, err := c.ordersFor(request, profiles)
	if err != nil {
		return Spawned{}, err
	}
	p, born, err := c.start(ctx, request, o)
	if err != nil {
		return Spawned{}, err
	}
	l, ready, err := c.awaitReady(ctx, profiles, p, request)
	if err != nil {
		return Spawned{}, fmt.Errorf("%s was started, but: %w", p.Target, err)
	}
	if now, err := c.find(ctx, Address{Target: p.Target}); err == nil {
		l.Terminal = now // it has its folder by now
	}
	result := Spawned{Tab: l.entry(false)}
	if born.Worktree != nil {
		result.Worktree = born.Worktree.Path
	}
	if !ready {
		result.Contents = clip(l.lastLines(), outputLimit)
	}
	switch {
	case request.Prompt == "":
	case !ready:
		result.Dispatch = &Dispatched{TierUsed: Refused, Reason: "the prompt was not sent: the tab is not ready, as contents shows. " +
			"Answer a question with tabs_send_keystroke, or leave it to a person; then send the prompt with tabs_dispatch"}
	default:
		sent, _ := c.Dispatch(ctx, DispatchRequest{Address: Address{Target: p.Target}, Text: request.Prompt})
		result.Dispatch, result.State = &sent, cmp.Or(sent.State, result.State)
	}
	return result, nil
}

// ordersFor checks all that can be checked before anything is made.
func (c *Conductor) ordersFor(request SpawnRequest, profiles agents.Profiles) (o orders, err error) {
	o = orders{Version: ordersVersion, Command: request.Command}
	switch {
	case strings.TrimSpace(o.Command) == "" || strings.ContainsRune(o.Command, 0) || len(o.Command) > 100<<10:
		return o, errors.New("command must be a command line of at most 100 KB, such as claude; the task goes in prompt")
	case strings.ContainsFunc(request.Label, unicode.IsControl) || len(request.Label) > 200:
		return o, errors.New("label must be one line of at most 200 bytes")
	}
	if err := checkText(request.Prompt, true); err != nil {
		return o, err
	}
	if o.Dir, err = orchestrator.Folder(c.config.Project, request.Cwd); err != nil {
		return o, err
	}
	if o.Shell, err = shell.Find(c.config.Shell); err != nil {
		return o, err
	}
	for _, entry := range profiles.Outermost(os.Environ()) {
		o.Env = append(o.Env, []byte(entry))
	}
	return o, nil
}

// start makes the worktree and the tab, or neither.
func (c *Conductor) start(ctx context.Context, request SpawnRequest, o orders) (p terminal.Terminal, born spawnRecord, err error) {
	// One at a time: labels must differ, and git locks the repository's files.
	unlock, err := c.config.Home.Lock(ctx, "spawn")
	if err != nil {
		return p, born, err
	}
	defer unlock()
	ctx = context.WithoutCancel(ctx)
	others, _ := c.terminals.Listing().All(ctx)
	taken := func(label string) bool {
		return slices.ContainsFunc(others, func(p terminal.Terminal) bool { return p.Label == label && !p.Hidden })
	}
	label := strings.TrimSpace(request.Label)
	if label == "" {
		label = unused(cmp.Or(request.Worktree, programName(o.Command)), taken)
	} else if taken(label) {
		return p, born, fmt.Errorf("a tab is already labelled %q; choose another label, or close that tab", label)
	}
	born.Thread = threadOf(ctx)
	if request.Worktree != "" {
		if born.Worktree, o.Dir, err = addWorktree(ctx, o.Dir, request.Worktree); err != nil {
			return p, born, err
		}
	}
	if p, err = c.launch(ctx, cmp.Or(request.Backend, Tmux), label, o, born); err != nil && born.Worktree != nil {
		born.Worktree.remove(ctx)
	}
	return p, born, err
}

// unused returns name, or the first of name-2, name-3 and so on that is not taken.
func unused(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// programName skips the assignments before a command, which may hold secrets.
func programName(command string) string {
	for word := range strings.FieldsSeq(command) {
		if strings.ContainsAny(word, `'"\`) {
			break
		}
		if !strings.Contains(word, "=") && word != "env" && word != "exec" {
			return filepath.Base(word)
		}
	}
	return "worker"
}

func (c *Conductor) launch(ctx context.Context, name Backend, label string, o orders, born spawnRecord) (p terminal.Terminal, err error) {
	self, err := os.Executable()
	if err != nil {
		return p, err
	}
	pipe := c.config.Home.Path("tabs", rand.Text()+".pipe")
	if err = store.MakeDir(filepath.Dir(pipe)); err == nil {
		err = errors.Join(unix.Mkfifo(pipe, 0o600), os.Chmod(pipe, 0o600))
	}
	if err != nil {
		return p, fmt.Errorf("the state folder %s is unusable: %w", c.config.Home, err)
	}
	defer os.Remove(pipe)
	p, err = c.terminals.Start(ctx, name, label, []string{self, WorkerMode, pipe})
	if errors.Is(err, terminal.ErrAbsent) && name != Tmux {
		return p, fmt.Errorf("%w; leave backend out to use tmux", err)
	} else if err != nil {
		return p, err
	}
	// The record comes first: a worker must never run that Close would not know.
	if err = c.save(p, &born); err == nil {
		err = handOver(ctx, pipe, o)
	}
	if err != nil {
		_ = p.Close(ctx)
	}
	return p, err
}
