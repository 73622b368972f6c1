package dialect

import (
	"slices"
	"strings"

	"cuemux/store"
)

// sessionState is what a session has defined, as far as it bears on the choice.
type sessionState struct {
	// variables says of each whether it is an array, and inherited lists those that a child shell has anyway.
	variables map[string]bool
	inherited []string
	// owners holds the dialect of each function and alias, or "" for one that was removed.
	owners map[string]string
	// code is that of the functions and aliases, which may call the person's.
	code string
	// path holds the folders of a PATH that the session has set.
	path string
}

func stateOf(session store.Session) sessionState {
	s := sessionState{variables: map[string]bool{}, owners: map[string]string{}}
	var code strings.Builder
	for key, bytes := range session.Definitions {
		definition, origin := string(bytes), session.Origins[key].Shell
		_, value, assigns := strings.Cut(definition, "=")
		switch kind, name, _ := strings.Cut(key, " "); kind {
		case "variable":
			if assigns {
				s.variables[name] = strings.HasPrefix(value, "(")
			}
			if origin == "" || name == "OLDPWD" {
				s.inherited = append(s.inherited, name)
			}
			if name == "PATH" {
				s.path = strings.Trim(value, "'\"\n")
			}
		case "alias", "function":
			if kind == "alias" {
				definition = value
			}
			code.WriteString(definition + "\n")
			if origin != "" || s.owners[name] == "" {
				s.owners[name] = origin
			}
		}
	}
	s.code = code.String()
	return s
}

// namesOf returns the functions and aliases of one dialect.
func (s sessionState) namesOf(dialect string) (names []string) {
	for name, owner := range s.owners {
		if owner == dialect {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
