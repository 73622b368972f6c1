// Package dialect chooses the shell for a command, from its text and without running it.
//
// Models write bash, whatever the tool is called, and no set of options makes zsh
// mean what bash means. So zsh gets the text that only zsh can run, and bash all
// the rest. The functions and aliases of the person and of the session stay in the
// shell that they were written for, and are called from the other.
package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"cuemux/orchestrator/internal/login"
	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/shell"
	"cuemux/store"
)

// Request is a command, with all that its choice depends on.
type Request struct {
	Text string
	// Named is the dialect that the call asks for, and Configured the program in CUEMUX_SHELL.
	Named, Configured string
	Session           store.Session
	// Profile is never nil.
	Profile *login.Profile
	// ShellPath is where to look for shells, and Path where the command looks for programs.
	ShellPath, Path string
}

// Choice is a shell, and how to start it.
type Choice struct {
	Shell   shell.Shell
	Startup shell.Startup
	// Definitions holds the code of each of the person's functions and aliases that the command can reach.
	Definitions []string
	// Shortfall says why the shell is not the one that the text was written for.
	Shortfall string
}

// Choose returns the shell for a command.
func Choose(r Request) (Choice, error) {
	state := stateOf(r.Session)
	persons := r.Profile.For(shellcmd.CommandNames(r.Text+"\n"+state.code), r.Path+":"+state.path)
	owner := func(name string) string {
		if dialect, has := state.owners[name]; has || !slices.Contains(persons.Names, name) {
			return dialect
		}
		return r.Profile.Shell.Dialect()
	}
	isCommand := func(name string) bool { // Debian has a program named print, but a command means zsh's builtin
		return owner(name) != "" || name != "print" && login.FindProgram(name, r.Path+":"+state.path) != ""
	}
	reading := shellcmd.Read(r.Text, shellcmd.Known{Variables: state.variables, IsCommand: isCommand})
	// Text that is valid in both shells runs in the one that defined the functions it calls. Through
	// the bridge, their changes to the shell would be lost.
	forZsh := reading.Zsh || slices.ContainsFunc(reading.PlainCalls, func(name string) bool { return owner(name) == "zsh" })
	c, err := r.shell(forZsh)
	if err != nil {
		return c, err
	}
	c.Startup.Lone, c.Startup.SeesEval, c.Startup.Bare = reading.Lone, reading.SeesEval, reading.Bare
	if c.Shell.Dialect() == "zsh" && !reading.Lone { // zsh reports a child that crashes only through the hook.
		c.Startup.Bare = false
	}
	if c.Shell.Dialect() == "bash" && reading.Builtin { // Nothing would replace the shell, whose arguments would show the text.
		c.Startup.Lone = false
	}
	c.Startup.Globstar = c.Shell.HasGlobstar()
	if c.Shell.Dialect() != "sh" {
		c.Definitions = slices.Concat(persons.Functions, persons.Aliases)
		r.addDefinitions(&c, persons, state)
	}
	return c, nil
}

func (r Request) shell(forZsh bool) (c Choice, err error) {
	if r.Configured != "" {
		if c.Shell, err = shell.Find(r.Configured); r.Named == "" || err == nil && c.Shell.Dialect() == r.Named {
			return c, err
		}
	}
	if r.Named != "" {
		if c.Shell = r.find(r.Named); c.Shell == "" {
			return c, fmt.Errorf("shell: %.40s is not installed; leave out shell", r.Named)
		}
		return c, nil
	}
	if forZsh {
		if c.Shell = r.find("zsh"); c.Shell != "" {
			return c, nil
		}
		c.Shortfall = "zsh is not installed, so its code runs in "
	}
	var beyond shellcmd.BeyondOldBash
	if c.Shell = r.find("bash"); c.Shell != "" && !c.Shell.HasGlobstar() {
		beyond = shellcmd.ReadForOldBash(r.Text)
	}
	if c.Shell == "" || beyond.ZshHas {
		if zsh := r.find("zsh"); zsh != "" {
			c.Shell, c.Startup.LikeBash = zsh, true
		}
	}
	if beyond.ZshLacks || beyond.ZshHas && !c.Startup.LikeBash {
		c.Shortfall = "this code needs a newer bash than 3.2, which `brew install bash` gives on macOS; it runs in "
	}
	if c.Shell == "" {
		c.Shell, c.Shortfall = r.find("sh"), "neither bash nor zsh is installed, so commands run in "
	}
	if c.Shell == "" {
		return c, errors.New("there is no bash, zsh or sh on PATH; install one")
	}
	if c.Shortfall != "" {
		c.Shortfall += string(c.Shell)
	}
	return c, nil
}

func (r Request) find(dialect string) shell.Shell {
	found := shell.OnPath(dialect, r.ShellPath)
	if found == "" && r.Profile.Shell != "" && r.Profile.Shell.Dialect() == dialect && dialect != "sh" {
		return r.Profile.Shell
	} else if dialect == "sh" {
		return cmp.Or(found, shell.OnPath(dialect, "/bin"))
	}
	return found
}

// addDefinitions passes the person's definitions to the chosen shell directly, if they are in its
// dialect. Those of the other dialect, the person's or the session's, go through a bridge.
func (r Request) addDefinitions(c *Choice, persons login.Definitions, state sessionState) {
	own := c.Shell.Dialect()
	other := map[string]string{"bash": "zsh", "zsh": "bash"}[own]
	var foreign shell.Foreign
	switch code := persons.Code(); {
	case code == "":
	case r.Profile.Shell.Dialect() == other:
		foreign = shell.Foreign{Shell: r.Profile.Shell, Code: []byte(code), Names: persons.Names}
	case c.Startup.LikeBash: // functions defined under `emulate zsh` keep zsh's own options
		c.Startup.Definitions = []byte("emulate zsh -c " + shell.Quote(code) + "\n")
	default:
		c.Startup.Definitions = []byte(code)
	}
	if names := state.namesOf(other); len(names) > 0 {
		foreign.Shell, foreign.Names = cmp.Or(foreign.Shell, r.find(other)), slices.Concat(foreign.Names, names)
		foreign.Code = append(foreign.Code, shell.SessionScript(r.Session, other, state.inherited)...)
	}
	if foreign.Shell != "" {
		c.Startup.Foreign = &foreign
	}
}
