package login

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/shell"
)

// Profile is what the start-up files have added to a shell. The zero value is empty.
type Profile struct {
	// Shell is the one that can run the functions and aliases.
	Shell shell.Shell
	// env holds the NAME=value entries that the files set or changed, less PATH.
	env  []string
	path []string
	// functions and variables hold code that defines each; aliases holds their texts.
	functions, variables, aliases map[string]string
	builtins                      map[string]bool
}

// parse reads a dump: pairs of a key such as "alias ll" and a value, each ended by
// NUL, up to the key "end". After the key "plain-env" come NAME=value entries instead.
func parse(dump io.Reader, sh shell.Shell, given []string) (p *Profile, whole bool) {
	const largest = 64 << 20
	in := bufio.NewReader(io.LimitReader(dump, largest))
	next := func() (string, bool) {
		text, err := in.ReadString(0)
		return strings.TrimSuffix(text, "\x00"), err == nil
	}
	p = &Profile{Shell: sh, functions: map[string]string{}, variables: map[string]string{}, aliases: map[string]string{}, builtins: map[string]bool{}}
	for plain := false; ; {
		key, ok := next()
		if !ok || key == "end" {
			return p, ok
		}
		if plain {
			name, value, _ := strings.Cut(key, "=")
			p.addEnv(name, value, given)
			continue
		}
		value, _ := next()
		switch kind, name, _ := strings.Cut(key, " "); kind {
		case "plain-env":
			plain = true
		case "env":
			p.addEnv(name, value, given)
			delete(p.variables, name)
		case "variable":
			p.variables[name] = value
		case "function":
			p.functions[name] = value
		case "alias":
			p.aliases[name] = value
		case "quoted-alias": // alias NAME='TEXT'
			if words, _ := shellcmd.Fields(value); len(words) > 1 {
				_, p.aliases[name], _ = strings.Cut(words[len(words)-1], "=")
			}
		case "builtin":
			p.builtins[name] = true
		}
	}
}

// shellOwnVariables lists the variables that describe the shell which ran the files, or its terminal.
var shellOwnVariables = []string{"_", "SHLVL", "PWD", "OLDPWD", "PS1", "PROMPT", "PROMPT_COMMAND", "TERM", "TMUX", "TMUX_PANE", "GPG_TTY"}

func (p *Profile) addEnv(name, value string, given []string) {
	const longest = 100 << 10 // Linux starts no program with a variable above 128 KB
	entry := name + "=" + value
	switch {
	case name == "PATH":
		p.path = filepath.SplitList(value)
	case slices.Contains(shellOwnVariables, name), strings.HasPrefix(name, "CUEMUX_"), len(entry) > longest, slices.Contains(given, entry):
	default:
		p.env = append(p.env, entry)
	}
}

// systemFolders make up the PATH of a program that a desktop or a service manager has started.
var systemFolders = []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/games", "/usr/local/games", "/snap/bin"}

// Env returns the variables that the files set, less PATH.
func (p *Profile) Env() []string { return p.env }

// Path joins the server's PATH and the person's. The server's stays in front, so that a venv in
// which the agent was started still applies. If the server's has only system folders, the person's
// goes first.
func (p *Profile) Path(servers string) string {
	first, second := filepath.SplitList(servers), p.path
	if !slices.ContainsFunc(first, func(dir string) bool { return !slices.Contains(systemFolders, dir) }) {
		first, second = second, first
	}
	joined := slices.Clone(first)
	for _, dir := range second {
		if !slices.Contains(joined, dir) {
			joined = append(joined, dir)
		}
	}
	return strings.Join(joined, string(filepath.ListSeparator))
}

// FindProgram returns the path of a program on a PATH, or "".
func FindProgram(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if file := filepath.Join(dir, name); filepath.IsAbs(file) && isProgram(file) {
			return file
		}
	}
	return ""
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
