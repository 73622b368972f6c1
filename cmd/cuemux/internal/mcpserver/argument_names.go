package mcpserver

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"cuemux/orchestrator/clients"
)

// hostArgument is taken by every tool. Only the tools that start or list something
// show it in their definitions: the others take an id, which names its host.
const hostArgument = "host"

// hostArg puts hostArgument in a tool's definition, where a host is set up.
type hostArg struct {
	Host string `arg:"host" listed:"hosts"`
}

// synonyms holds sets of names that mean the same: the names in the clients' own shell
// tools, and the names that our tools use for the same thing. If a tool has one name of a set, it accepts the
// others for it.
var synonyms = [][]string{
	{"cwd", "workdir", "dir_path", "directory"},
	{"command", "cmd", "input", "text"},
	{"background", "run_in_background", "is_background"},
	{"pty", "tty"},
	{"task_id", "pane", "target"},
	{"task_ids", "targets"},
}

// bindCall fills the struct that args points to, and returns the host that the call
// names. With strict, an unknown argument is an error, since ignoring it could run
// the command in the wrong folder or terminal. Otherwise it only gets a note.
func bindCall(args any, given map[string]any, strict bool) (host string, notes []string, err error) {
	known := []string{hostArgument}
	for _, p := range parametersOf(reflect.TypeOf(args).Elem()) {
		known = append(known, p.name)
	}
	named, unknown, err := withOwnNames(given, known)
	if err != nil {
		return "", nil, err
	} else if strict && len(unknown) > 0 {
		own := slices.DeleteFunc(known, func(name string) bool { return name == hostArgument })
		return "", nil, fmt.Errorf("unknown argument %.40q, so nothing was done; this tool takes %s", unknown[0], strings.Join(own, ", "))
	}
	for _, name := range unknown {
		notes = append(notes, fmt.Sprintf("unknown argument %.40q was ignored", name))
	}
	if value := named[hostArgument]; value != nil {
		if host, err = scalarText(value); err != nil {
			return "", notes, fmt.Errorf("host: %w", err)
		}
		delete(named, hostArgument)
	}
	return host, notes, bind(args, named)
}

// withOwnNames returns the arguments under the names that a tool knows, and the names
// that it does not. Some models fill in every argument, so null counts as absent, and
// an empty text gives way to its synonym.
func withOwnNames(given map[string]any, known []string) (named map[string]any, unknown []string, err error) {
	named = map[string]any{}
	givenAs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, own := given[name], ownName(name, known)
		switch earlier := named[own]; {
		case value == nil, name == clients.GeminiArgument:
		case own == "":
			unknown = append(unknown, name)
		case earlier == nil || earlier == "":
			named[own], givenAs[own] = value, name
		case value != "" && !reflect.DeepEqual(earlier, value):
			return nil, nil, fmt.Errorf("%s and %s mean the same but differ, so nothing was done; give only %s", givenAs[own], name, own)
		}
	}
	return named, unknown, nil
}

// ownName returns the known name that a name is or stands for, or "".
func ownName(name string, known []string) string {
	if slices.Contains(known, name) {
		return name
	}
	for _, set := range synonyms {
		if at := slices.IndexFunc(known, func(own string) bool { return slices.Contains(set, own) }); at >= 0 && slices.Contains(set, name) {
			return known[at]
		}
	}
	return ""
}
