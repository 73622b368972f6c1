package userenv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"cuemux/orchestrator/internal/login"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/shell"
)

const (
	// loginLimit is the longest that a command waits for the person's start-up files, or for direnv.
	loginLimit = 10 * time.Second
	// loginDelay keeps the login shell from competing with the server's own start.
	loginDelay = 50 * time.Millisecond
)

// userEnvironment holds, in memory only, what the person's own shell has.
type userEnvironment struct {
	start sync.Once
	// loaded is closed once profile, failure and shell are set.
	loaded  chan struct{}
	profile *login.Profile
	failure error
	shell   shell.Shell
	agent   sshAgent
	direnv  login.Direnv
}

// UserShell is what a command inherits.
type UserShell struct {
	// Env is the server's environment and, in a server, the person's.
	Env []string
	// Definitions is code for Shell, which defines those of the person's functions
	// and aliases that the command calls. It must be read before the command is parsed.
	Shell, Definitions string
	// Notes says what could not be loaded.
	Notes []string

	// definitions holds the same functions and aliases one by one.
	definitions []string
}

// UserShell returns what a command that is started in dir inherits, for a caller
// that starts it outside any task.
func (ts *Tasks) UserShell(ctx context.Context, dir, command string) UserShell {
	settings, _ := ts.config.Settings() // the guard refuses the command then
	sh, _ := ts.shell()
	if ts.usesLogin(settings) && ts.awaitLogin(ctx, settings) && ts.user.shell.Dialect() != "sh" {
		sh = ts.user.shell
	}
	return ts.inherit(ctx, settings, sh, dir, command, "")
}

func (ts *Tasks) usesLogin(settings Settings) bool {
	return ts.server && !ts.config.ReadOnly && settings.Environment.Login
}

// preloadLogin has the start-up files read before the first command needs them.
func (ts *Tasks) preloadLogin() {
	if settings, err := ts.config.Settings(); err == nil && ts.usesLogin(settings) {
		ts.user.start.Do(func() { go ts.loadLogin(settings) })
	}
}

func (ts *Tasks) loadLogin(settings Settings) {
	u := &ts.user
	defer close(u.loaded)
	var err error
	if u.shell, err = shell.Find(os.Getenv("SHELL")); err != nil {
		u.shell, _ = shell.Find("")
	}
	// Version managers choose by the folder, but a confined command can write their files there.
	dir := ts.config.Project
	if settings.Sandbox.Mode != SandboxOff || checkFolder(dir) != nil {
		dir = "/"
	}
	var asking sync.WaitGroup
	asking.Go(func() { u.agent.refresh(ts.life, ts.config.Tmux) })
	u.profile, u.failure = login.Load(ts.life, login.Request{Shell: u.shell, Dir: dir, Env: os.Environ(), Limit: loginLimit})
	asking.Wait()
}

// awaitLogin reports whether the start-up files have been read, or given up on.
func (ts *Tasks) awaitLogin(ctx context.Context, settings Settings) bool {
	ts.user.start.Do(func() { go ts.loadLogin(settings) })
	select {
	case <-ts.user.loaded:
		return true
	case <-ctx.Done():
	case <-time.After(ts.config.LimitWait(MaxWait)):
	}
	return false
}

// closeLogin waits until a login shell that still runs has been killed. life must have ended.
func (ts *Tasks) closeLogin() {
	ts.user.start.Do(func() { close(ts.user.loaded) })
	briefly(func() { <-ts.user.loaded })
}

// inherit returns what a command's shell starts with. A function counts as called
// if code calls it, and gives way to a program on extraPath too.
func (ts *Tasks) inherit(ctx context.Context, settings Settings, sh shell.Shell, dir, code, extraPath string) UserShell {
	inherited := UserShell{Env: os.Environ(), Shell: string(sh)}
	if !ts.usesLogin(settings) {
		return inherited
	}
	u := &ts.user
	if !ts.awaitLogin(ctx, settings) || u.profile == nil {
		inherited.Notes = []string{"the person's start-up files are still being read, so this ran without their PATH and functions"}
		return inherited
	}
	if u.failure != nil {
		inherited.Notes = ts.once(fmt.Sprintf("commands may lack the person's PATH and functions: %v; a file can test $CUEMUX_LOGIN to skip that part", u.failure))
	}
	env := mergeEnv(u.profile.Env(), inherited.Env, []string{"PATH=" + u.profile.Path(os.Getenv("PATH"))})
	env = mergeEnv(env, missingLocale(env), u.agent.variable(ts.life, ts.config.Tmux, lookupEnv(env, sshAgentVariable)))
	env, notes := ts.applyEnvrc(ctx, settings, dir, env)

	called := shellcmd.CommandNames(code)
	definitions := u.profile.For(called, sh.Dialect(), lookupEnv(env, "PATH")+":"+extraPath)
	inherited.Env, inherited.Notes = env, append(inherited.Notes, notes...)
	inherited.Definitions = u.profile.Code(definitions, sh.Dialect())
	inherited.definitions = slices.Concat(definitions.Functions, definitions.Aliases)
	return inherited
}

func missingLocale(env []string) []string {
	if cmp.Or(lookupEnv(env, "LC_ALL"), lookupEnv(env, "LC_CTYPE"), lookupEnv(env, "LANG")) != "" {
		return nil
	}
	if runtime.GOOS == "darwin" { // which has had C.UTF-8 only since version 15
		return []string{"LANG=en_US.UTF-8"}
	}
	return []string{"LANG=C.UTF-8"}
}

func (ts *Tasks) applyEnvrc(ctx context.Context, settings Settings, dir string, env []string) (applied, notes []string) {
	envrc, program := login.FindEnvrc(dir), ""
	if envrc != "" {
		program = login.FindProgram("direnv", lookupEnv(env, "PATH"))
	}
	if program == "" {
		return env, nil
	}
	if settings.Sandbox.Mode != SandboxOff {
		// It could source a file that a confined command has written.
		return env, ts.once(envrc + " is not applied, since it would run outside the sandbox; `direnv exec . COMMAND` applies it inside")
	}
	limited, cancel := context.WithTimeout(ctx, ts.config.LimitWait(loginLimit))
	defer cancel()
	applied, err := ts.user.direnv.Apply(ts.life, limited, program, envrc, env)
	if err == nil {
		return applied, nil
	}
	note := fmt.Sprintf("%s was not applied: %v", envrc, err)
	if limited.Err() != nil {
		return env, []string{note}
	}
	return env, ts.once(note)
}

// notFoundNote says why a name that works in the person's terminal may not here.
func (ts *Tasks) notFoundNote(name string) string {
	settings, _ := ts.config.Settings()
	if !ts.server {
		return ""
	} else if !ts.usesLogin(settings) {
		return "commands do not get the PATH, functions and aliases of the person's start-up files; `$SHELL -lic '…'` reads those"
	}
	select {
	case <-ts.user.loaded:
		if p := ts.user.profile; p != nil && p.HasFunction(name) {
			return fmt.Sprintf("%s is one of the person's %s functions; call it directly in the command, with shell=%q", name, p.Dialect, p.Dialect)
		}
	default:
	}
	return ""
}
