package shell

import (
	"path/filepath"
	"slices"
	"strings"
)

// A shell takes longer to start than all that cuemux does for a short command. So a bash can be
// started ahead of its command, in the root folder, and wait for code on descriptor 3. That code
// brings it to where [Launch.Prepare] would have, and the same eval follows. The waiting is in
// the variable too, or `pkill -f dev` would find it among the arguments.
const (
	awaitCode        = textVariable + `=;. /dev/fd/3||exit;exec 3<&-`
	awaitAndEvaluate = `eval "$` + textVariable + `";` + evaluate
)

// maxCode is what a pipe takes in one write, whether or not the shell is reading.
const maxCode = 4096

// Ahead is how a shell is started before its command is known.
type Ahead struct {
	Shell     Shell
	Argv, Env []string
}

// Equal reports whether the two start the same shell.
func (a Ahead) Equal(other Ahead) bool {
	return a.Shell == other.Shell && slices.Equal(a.Argv, other.Argv) && slices.Equal(a.Env, other.Env)
}

// Ahead returns the shell that could wait for this launch, if any can. late names the variables
// that differ with each command, and gives the values that they have until [Launch.Code] sets them.
func (l *Launch) Ahead(late map[string]string) (ahead Ahead, possible bool) {
	// Any other bash may be too old to read code from a pipe, or be a shim that looks at its folder.
	if !l.Shell.isLinuxBash() || l.Startup.Verbatim || l.Session != nil {
		return ahead, false
	}
	ahead = Ahead{Shell: l.Shell, Argv: l.argv(awaitAndEvaluate), Env: slices.Concat(l.Env, []string{textVariable + "=" + awaitCode})}
	for i, entry := range l.Env {
		name, _, _ := strings.Cut(entry, "=")
		if value, isLate := late[name]; isLate {
			ahead.Env[i] = name + "=" + value
		} else if name == "PWD" {
			ahead.Env[i] = "PWD=/"
		} else if changesStart(name) {
			return ahead, false
		}
	}
	return ahead, true
}

// changesStart recognises the variables that make bash run code, skip BASH_ENV or take a value as it starts.
func changesStart(name string) bool {
	return strings.HasPrefix(name, "BASH") || name == "SHELLOPTS" || name == "POSIXLY_CORRECT" || name == "SECONDS" || name == textVariable
}

// Code returns what has the shell of [Launch.Ahead] carry out a prepared launch in a folder. That is
// not possible for a command which must be its shell's argument, or is long.
func (l *Launch) Code(dir string, late map[string]string) (code string, possible bool) {
	if l.evaluated == "" || filepath.Clean(dir) != dir || !slices.Contains(l.Env, "PWD="+dir) {
		return "", false
	}
	code = textVariable + `=${OLDPWD-};cd ` + Quote(dir) + `||exit;OLDPWD=$` + textVariable + `;[[ $OLDPWD ]]||{ unset OLDPWD;export OLDPWD;};SECONDS=0;`
	for _, entry := range l.Env {
		name, value, _ := strings.Cut(entry, "=")
		if _, isLate := late[name]; isLate {
			code += name + "=" + Quote(value) + ";"
		}
	}
	if l.hooked {
		code += ". " + Quote(l.path("hook")) + ";"
	}
	code += textVariable + "=" + Quote(l.evaluated)
	return code, len(code) <= maxCode
}
