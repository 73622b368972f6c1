package rules

import (
	"os"
	"strings"
)

// SplitEntry takes apart Claude Code's spelling of a rule, such as "Bash(git push *)".
// A bare "Bash" has the argument "*". For other text, tool is empty.
func SplitEntry(entry string) (tool, argument string) {
	entry = strings.TrimSpace(entry)
	if entry == "Bash" {
		return entry, "*"
	}
	tool, argument, opened := strings.Cut(entry, "(")
	argument, closed := strings.CutSuffix(argument, ")")
	if !opened || !closed || !isLetters(strings.ReplaceAll(tool, "_", "")) {
		return "", ""
	}
	return tool, strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(strings.TrimSpace(argument))
}

// CommandGlob returns the glob in the argument of Bash(…). A final ":*" is the older spelling of " *".
func CommandGlob(argument string) string {
	if prefix, found := strings.CutSuffix(argument, ":*"); found {
		return prefix + " *"
	}
	return argument
}

// CoversEverything reports whether a glob is only wildcards, and so matches every command.
func CoversEverything(glob string) bool { return strings.Trim(glob, "* ") == "" }

// Place is where a list of rules comes from, which gives its paths their meaning.
type Place struct {
	File string
	// Projects are the folders that a relative path starts from.
	Projects []string
	// Base is the folder from which a path with one leading slash starts. If it is empty, such a path
	// starts from Projects.
	Base string
}

// FileRules returns the rules of the entries Read(…) and Edit(…). A path that starts with "!" is an
// exception to the relative paths before it.
func FileRules(decision Decision, entries []string, place Place) (list []Rule) {
	for _, entry := range entries {
		tool, path := SplitEntry(entry)
		access := map[string]Access{"Read": Read, "Edit": Edit}[tool]
		if access == "" || path == "" {
			continue
		}
		if except, isException := strings.CutPrefix(path, "!"); isException {
			for _, earlier := range list {
				if files := earlier.Files; files.Access == access && !strings.HasPrefix(files.Pattern, "/") {
					files.Except = append(files.Except, strings.TrimPrefix(except, "./"))
				}
			}
			continue
		}
		files := &Files{Access: access, Pattern: strings.TrimPrefix(path, "./"), Roots: place.Projects, From: FromProject}
		switch {
		case strings.HasPrefix(path, "//"):
			files.Pattern, files.Roots, files.From = path[1:], []string{"/"}, ""
		case strings.HasPrefix(path, "~/"):
			files.Pattern, files.Roots, files.From = path[1:], []string{os.Getenv("HOME")}, FromHome
		case strings.HasPrefix(path, "/") && place.Base != "":
			files.Roots, files.From = []string{place.Base}, ""
		}
		list = append(list, Rule{Decision: decision, Text: entry, File: place.File, Files: files})
	}
	return list
}
