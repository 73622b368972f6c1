package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuemux/prompts/lazy"
)

var (
	hooksPathKey   = lazy.Regexp(`(?im)(?:^|\])\s*hooksPath[ \t]*=`)
	includePathKey = lazy.Regexp(`(?im)(?:^|\])\s*path[ \t]*=`)
)

// readConfigs returns the hook folders that some config files of git name, and the files that they
// include. It follows every include, whatever its condition.
func readConfigs(home string, files ...string) (hooks, included []string) {
	const mostFiles = 32
	given := len(files)
	for i := 0; i < min(len(files), mostFiles); i++ {
		config := readSmall(files[i])
		hooks = append(hooks, hooksPaths(config)...)
		for _, path := range valuesOf(includePathKey(), config) {
			path = expand(path, home, filepath.Dir(files[i]))
			if !slices.Contains(files, path) && readSmall(path) != "" {
				files = append(files, path)
			}
		}
	}
	return hooks, files[given:]
}

// hooksPaths returns every value of that key in a config, whichever git will use.
func hooksPaths(config string) []string { return valuesOf(hooksPathKey(), config) }

func valuesOf(key *regexp.Regexp, config string) (values []string) {
	config = strings.ReplaceAll(config, "\r\n", "\n")
	for _, at := range key.FindAllStringIndex(config, -1) {
		if value := configValue(config[at[1]:]); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// configValue reads the value with which a text begins, by git's rules for quotes, escapes and comments.
func configValue(text string) string {
	var value, blanks string
	for i, quoted := 0, false; i < len(text) && text[i] != '\n'; i++ {
		c := text[i : i+1]
		switch {
		case !quoted && strings.ContainsAny(c, "#;"):
			return value
		case !quoted && strings.ContainsAny(c, " \t\r"):
			if value != "" {
				blanks += " "
			}
			continue
		case c == `"`:
			quoted, c = !quoted, ""
		case c == `\`:
			i++
			c = map[string]string{"n": "\n", "t": "\t", "b": "\b", `"`: `"`, `\`: `\`}[text[i:min(i+1, len(text))]]
		}
		value, blanks = value+blanks+c, ""
	}
	return value
}
