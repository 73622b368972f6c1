package shell

import (
	"maps"
	"os"
	"slices"
	"strings"

	"cuemux/store"
)

// A hook dumps the shell's state when the command starts and when it ends, as
// pairs of key and definition, each ended by NUL. Keys are "variable NAME",
// "function NAME" and "alias NAME", bash's "option extglob", then "previous folder", and last
// "folder". Plain sh cannot print a
// definition, so it gives "export NAME" with the bare value.

// sessionScript defines variables, then functions, then aliases, which must not
// be expanded in the others.
func (l *Launch) sessionScript() string {
	if l.Session.Shell != l.Shell.Dialect() {
		return ""
	}
	var script strings.Builder
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(l.Session.Definitions))) {
		if name, isVariable := strings.CutPrefix(key, "variable "); !isVariable || !slices.Contains(l.Overridden, name) {
			script.Write(l.Session.Definitions[key])
			script.WriteByte('\n')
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
	return diff(l.Shell.Dialect(), before, after), true
}

func diff(dialect string, before, after map[string]string) store.Session {
	changes := store.Session{Shell: dialect, Dir: after["folder"], Definitions: map[string][]byte{}}
	for key, definition := range after {
		if old, had := before[key]; key != "folder" && (!had || old != definition) {
			changes.Definitions[key] = []byte(definition)
		}
	}
	removers := map[string]string{"variable": "unset -v ", "function": "unset -f ", "alias": "unalias "}
	for key := range before {
		if _, kept := after[key]; !kept {
			kind, name, _ := strings.Cut(key, " ")
			changes.Definitions[key] = []byte(removers[kind] + "-- " + Quote(name))
		}
	}
	return changes
}

func (l *Launch) readDump(name string) map[string]string {
	data, _ := os.ReadFile(l.path(name))
	return parseDump(l.Shell.Dialect(), string(data))
}

// parseDump returns nil for a dump that was cut short.
func parseDump(dialect, dump string) map[string]string {
	state := map[string]string{}
	for words := strings.Split(dump, "\x00"); len(words) > 2; words = words[2:] {
		key, definition := words[0], words[1]
		if name, bare := strings.CutPrefix(key, "export "); bare {
			key, definition = "variable "+name, "export "+name+"="+Quote(definition)
		}
		if key == "previous folder" {
			key, definition = "variable OLDPWD", previousFolderCode(dialect, definition)
		}
		state[key] = definition
	}
	if _, whole := state["folder"]; !whole {
		return nil
	}
	return state
}

// previousFolderCode returns code after which `cd -` leads to dir. zsh takes no
// notice of a value given to OLDPWD, so it has to go there and come back.
func previousFolderCode(dialect, dir string) string {
	if dialect == "zsh" {
		return "builtin cd -q -- " + Quote(dir) + ` && { builtin cd -q -- "$OLDPWD" || exit }`
	}
	return "OLDPWD=" + Quote(dir)
}
