// Package userenv gives commands what the person's own shell has: its variables,
// functions and aliases, its ssh agent, and the project's .envrc.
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

	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/environ"
	"cuemux/orchestrator/internal/login"
	"cuemux/orchestrator/internal/secrets"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/shell"
)

const (
	// loginLimit is the longest that a command waits for the person's start-up files, or for direnv.
	loginLimit = 10 * time.Second
	// loginDelay keeps the login shell from competing with the server's own start.
	loginDelay = 50 * time.Millisecond
)

// Source holds, in memory only, what the person's own shell has.
type Source struct {
	config config.Config
	// life ends with Close.
	life context.Context
	end  context.CancelFunc
	once advice.Once

	start sync.Once
	// loaded is closed once profile, failure and shell are set.
	loaded  chan struct{}
	profile *login.Profile
	failure error
	shell   shell.Shell

	agent  sshAgent
	direnv login.Direnv

	secrets *secrets.Keeper
	// The server's variables and the person's are each handed to secrets once.
	ownSecrets, personsSecrets sync.Once
}

// New returns a source. A server reads the start-up files before its first command needs them. On a
// host they are read at the first call instead, since only that says whether a sandbox applies.
func New(c config.Config) *Source {
	u := &Source{config: c, loaded: make(chan struct{}), secrets: secrets.New(os.Getenv("HOME"), clients.LoginFiles()...)}
	u.life, u.end = context.WithCancel(context.Background())
	if c.Server && c.Host == "" {
		time.AfterFunc(loginDelay, u.preloadLogin)
	}
	return u
}

// Inherited is what a command inherits.
type Inherited struct {
	// Env is the server's environment and, in a server, the person's.
	Env []string
	// Profile is what the start-up files have defined, and ShellPath the PATH before any .envrc.
	Profile   *login.Profile
	ShellPath string
	// Definitions is code for Shell, the person's own, which defines those of their
	// functions and aliases that Code calls. It must be read before Code is parsed.
	Shell, Definitions string
	// Each holds the same functions and aliases one by one.
	Each []string
	// Notes says what could not be loaded.
	Notes []string
}

// Request is a command that needs an environment.
type Request struct {
	// Dir is the command's folder. Code, if any, is text that will run in the person's own shell.
	Dir, Code string
	// Confined says that a sandbox applies to the call. Files that a confined
	// command can write must then not be run outside it.
	Confined bool
	// Policy is the calling client's limit on variables, or nil.
	Policy *environ.Policy
}

func (u *Source) usesLogin() bool {
	settings, _ := u.config.Settings() // with a mistake there, the guard refuses the command
	return u.config.Server && !u.config.ReadOnly && settings.Environment.Login
}

// preloadLogin has the start-up files read before the first command needs them.
func (u *Source) preloadLogin() {
	if settings, err := u.config.Settings(); err == nil && u.usesLogin() {
		u.start.Do(func() { go u.loadLogin(settings.Sandbox.IsOn()) })
	}
}

func (u *Source) loadLogin(confined bool) {
	defer close(u.loaded)
	var err error
	if u.shell, err = shell.Find(os.Getenv("SHELL")); err != nil {
		u.shell, _ = shell.Find("")
	}
	// Version managers choose by the folder, but a confined command can write their files there.
	dir := u.config.Project
	if confined || config.CheckFolder(dir) != nil {
		dir = "/"
	}
	var asking sync.WaitGroup
	asking.Go(func() { u.agent.refresh(u.life, u.config.Tmux) })
	u.profile, u.failure = login.Load(u.life, login.Request{Shell: u.shell, Dir: dir, Env: os.Environ(), Limit: loginLimit})
	asking.Wait()
}

// awaitLogin reports whether the start-up files have been read, or given up on.
func (u *Source) awaitLogin(ctx context.Context, confined bool) bool {
	u.start.Do(func() { go u.loadLogin(confined) })
	select {
	case <-u.loaded:
		return true
	case <-ctx.Done():
	case <-time.After(u.config.LimitWait(config.MaxWait)):
	}
	return false
}

// Close kills a login shell that still runs, and waits a moment for that.
func (u *Source) Close() {
	const patience = 200 * time.Millisecond
	u.end()
	u.start.Do(func() { close(u.loaded) })
	select {
	case <-u.loaded:
	case <-time.After(patience):
	}
}

// For returns what a command's shell starts with.
func (u *Source) For(ctx context.Context, request Request) Inherited {
	inherited := u.everything(ctx, request)
	inherited.Env = request.Policy.Apply(inherited.Env)
	return inherited
}

func (u *Source) everything(ctx context.Context, request Request) Inherited {
	inherited := Inherited{Env: os.Environ(), Profile: &login.Profile{}, ShellPath: os.Getenv("PATH")}
	if !u.usesLogin() {
		return inherited
	}
	if !u.awaitLogin(ctx, request.Confined) || u.profile == nil {
		inherited.Notes = []string{"the person's start-up files are still being read, so this ran without their PATH and functions"}
		return inherited
	}
	if u.failure != nil {
		inherited.Notes = u.once.Note(fmt.Sprintf("commands may lack the person's PATH and functions: %v; a file can test $CUEMUX_LOGIN to skip that part", u.failure))
	}
	inherited.Profile, inherited.ShellPath = u.profile, u.profile.Path(inherited.ShellPath)
	env := environ.Merge(u.profile.Env(), inherited.Env, []string{"PATH=" + inherited.ShellPath})
	env = environ.Merge(env, missingLocale(env), u.agent.variable(u.life, u.config.Tmux, environ.Lookup(env, sshAgentVariable)))
	env, notes := u.applyEnvrc(ctx, request, env)

	definitions := u.profile.For(shellcmd.CommandNames(request.Code), environ.Lookup(env, "PATH"))
	inherited.Env, inherited.Notes = env, append(inherited.Notes, notes...)
	inherited.Shell, inherited.Definitions = string(u.shell), definitions.Code()
	inherited.Each = slices.Concat(definitions.Functions, definitions.Aliases)
	return inherited
}

func missingLocale(env []string) []string {
	if cmp.Or(environ.Lookup(env, "LC_ALL"), environ.Lookup(env, "LC_CTYPE"), environ.Lookup(env, "LANG")) != "" {
		return nil
	}
	if runtime.GOOS == "darwin" { // which has had C.UTF-8 only since version 15
		return []string{"LANG=en_US.UTF-8"}
	}
	return []string{"LANG=C.UTF-8"}
}

func (u *Source) applyEnvrc(ctx context.Context, request Request, env []string) (applied, notes []string) {
	envrc, program := login.FindEnvrc(request.Dir), ""
	if envrc != "" {
		program = login.FindProgram("direnv", environ.Lookup(env, "PATH"))
	}
	if program == "" {
		return env, nil
	}
	if request.Confined {
		// An .envrc could source a file that a confined command has written.
		return env, u.once.Note(envrc + " is not applied, since it would run outside the sandbox; `direnv exec . COMMAND` applies it inside")
	}
	limited, cancel := context.WithTimeout(ctx, u.config.LimitWait(loginLimit))
	defer cancel()
	applied, err := u.direnv.Apply(u.life, limited, program, envrc, env)
	if err == nil {
		return applied, nil
	}
	note := fmt.Sprintf("%s was not applied: %v", envrc, err)
	if limited.Err() != nil {
		return env, []string{note}
	}
	return env, u.once.Note(note)
}

// NotFoundNote says why a name that works in the person's terminal may not here.
func (u *Source) NotFoundNote(name string) string {
	if !u.config.Server {
		return ""
	} else if !u.usesLogin() {
		return "commands do not get the PATH, functions and aliases of the person's start-up files; `$SHELL -lic '…'` reads those"
	}
	select {
	case <-u.loaded:
		if p := u.profile; p != nil && p.HasFunction(name) {
			return name + " is one of the person's functions, which only the command's own text can call, by its name"
		}
	default:
	}
	return ""
}
