package shell

import (
	"maps"
	"os"
	"slices"
	"strings"

	"cuemux/store"
)

// zshOwn lists the names that are free in bash, and that zsh ties to its PATH, its prompt and the like.
var zshOwn = strings.Fields(`path cdpath fpath manpath mailpath module_path fignore psvar watch prompt status pipestatus argv histchars
	signals options commands functions aliases builtins parameters modules history dirstack`)

// SessionScript returns the code with which a shell takes up a session, less the
// variables in skip. Variables come first and aliases last, since those must not be
// expanded in the others. Functions and aliases of another shell are left to [Foreign].
func SessionScript(session store.Session, dialect string, skip []string) string {
	var script strings.Builder
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(session.Definitions))) {
		code, origin := string(session.Definitions[key]), session.Origins[key].Shell
		name, isVariable := strings.CutPrefix(key, "variable ")
		switch {
		case isVariable && slices.Contains(skip, name):
		case key == previousFolder && dialect == "zsh" && strings.HasPrefix(code, "OLDPWD="):
			// zsh takes no notice of a value given to OLDPWD, so it has to go there and come back.
			script.WriteString("builtin cd -q -- " + strings.TrimPrefix(code, "OLDPWD=") + ` && { builtin cd -q -- "$OLDPWD" || exit }` + "\n")
		case origin == dialect:
			script.WriteString(code + "\n")
		case isVariable && dialect == "zsh" && slices.Contains(zshOwn, name):
		case origin == "":
			script.WriteString(code + "\n")
		case isVariable && dialect != "sh" && !isShellsOwn(name):
			// With eval, what this shell cannot read spoils no other definition.
			script.WriteString("eval " + Quote(translate(name, code)) + "\n")
		}
	}
	return script.String()
}

// Changes returns what the command changed in its session. After `exec` or a
// kill nothing is known, and ok is false.
func (l *Launch) Changes() (changes store.Session, ok bool) {
	before, after := l.readDump("before"), l.readDump("after")
	if before == nil || after == nil {
		return changes, false
	}
	changes = diff(store.Origin{Shell: l.Shell.Dialect(), Started: l.started}, before, after)
	if changes.Dir == l.Session.Dir { // Another command may have moved the session meanwhile.
		changes.Dir = ""
	}
	return changes, true
}

func diff(origin store.Origin, before, after map[string]string) store.Session {
	changes := store.Session{Shell: origin.Shell, Dir: after["folder"], Moved: origin.Started, Definitions: map[string][]byte{}, Origins: map[string]store.Origin{}}
	anyShell := store.Origin{Started: origin.Started}
	for key, code := range after {
		if old, had := before[key]; key == "folder" || had && old == code {
			continue
		}
		changes.Definitions[key], changes.Origins[key] = []byte(code), origin
		if key == previousFolder || strings.HasPrefix(key, "variable ") && strings.HasPrefix(code, "export ") {
			changes.Origins[key] = anyShell
		}
	}
	removers := map[string]string{"variable": "unset -v ", "function": "unset -f ", "alias": "unalias "}
	for key := range before {
		if _, kept := after[key]; !kept {
			kind, name, _ := strings.Cut(key, " ")
			changes.Definitions[key], changes.Origins[key] = []byte(removers[kind]+"-- "+Quote(name)), anyShell
		}
	}
	return changes
}

func (l *Launch) readDump(name string) map[string]string {
	data, _ := os.ReadFile(l.path(name))
	return parseDump(string(data))
}
