package rules

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"cuemux/prompts/lazy"
)

// latestSettings spares OfSettings from compiling the same rules for every command.
var latestSettings atomic.Pointer[compiledSettings]

type compiledSettings struct {
	path                string
	projects, deny, ask []string
	set                 Set
}

// OfSettings returns the rules of cuemux's own settings file: one set, or none.
// Each is a prefix, which may be written in Claude Code's way.
func OfSettings(path string, projects, deny, ask []string) ([]Set, error) {
	if len(deny)+len(ask) == 0 {
		return nil, nil
	}
	if latest := latestSettings.Load(); latest != nil && latest.path == path && slices.Equal(latest.projects, projects) &&
		slices.Equal(latest.deny, deny) && slices.Equal(latest.ask, ask) {
		return []Set{latest.set}, nil
	}
	place := Place{File: path, Projects: projects, Base: "/"}
	set, err := Compile(slices.Concat(ownRules(Deny, deny, place), ownRules(Ask, ask, place)))
	if err != nil {
		return nil, err
	}
	latestSettings.Store(&compiledSettings{path, projects, deny, ask, set})
	return []Set{set}, nil
}

func ownRules(decision Decision, entries []string, place Place) []Rule {
	list := FileRules(decision, entries, place)
	for _, entry := range entries {
		if tool, _ := SplitEntry(entry); tool != "Read" && tool != "Edit" {
			list = append(list, Rule{Decision: decision, Text: entry, File: place.File, Glob: ownGlob(entry)})
		}
	}
	return list
}

func ownGlob(entry string) string {
	glob := strings.TrimSpace(entry)
	if tool, argument := SplitEntry(entry); tool == "Bash" {
		glob = argument
	}
	if glob = CommandGlob(glob); glob == "" || strings.HasSuffix(glob, "*") {
		return glob
	}
	return glob + " *"
}

// notAGlob finds the syntax of regular expressions and of the shell's braces.
var notAGlob = lazy.Regexp(`^\^|\w\$$|\\[sSbdw.]|\([\w -]+(\|[\w -]+)+\)|(^|[^$])\{[\w-]+(,[\w-]+)+\}|^(git \w+)?\.[*+]| --?[\w-]+\.[*+]`)

// CheckOwn returns an error if a rule of the settings file can never match.
func CheckOwn(entry string) error {
	tool, argument := SplitEntry(entry)
	glob := ownGlob(entry)
	switch {
	case tool == "Read" || tool == "Edit":
		if _, err := filepath.Match(argument, ""); err != nil || strings.Trim(argument, "!") == "" {
			return fmt.Errorf("give a path, as in %s(./.env)", tool)
		}
	case tool == "Write" || tool == "MultiEdit":
		return fmt.Errorf("write Edit(%s)", argument)
	case tool != "" && tool != "Bash", strings.HasPrefix(glob, "mcp__"):
		return errors.New("a rule is a command, Bash(…), Read(…) or Edit(…)")
	case unclosedEntry().MatchString(glob):
		return errors.New("its closing bracket is missing")
	case strings.Trim(strings.TrimSuffix(glob, " *"), `"' `) == "":
		return errors.New("it names no command")
	case strings.HasPrefix(glob, "-"):
		return fmt.Errorf("a rule starts with a program; for any program write `* %s`", strings.TrimSpace(entry))
	case strings.HasPrefix(glob, "!"):
		return errors.New("there are no exceptions for commands")
	case notAGlob().MatchString(strings.TrimSuffix(glob, " *")):
		return errors.New("the only wildcard is *; write one rule for each alternative")
	case starAfterColon().MatchString(glob):
		return errors.New(":* may only end a rule")
	}
	return nil
}

var (
	unclosedEntry  = lazy.Regexp(`^\w+\(`)
	starAfterColon = lazy.Regexp(`^\w+:\* `)
)
