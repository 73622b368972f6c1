package clients

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/rules"
)

const codexSystem = "/etc/codex"

var codexGuards = guards{settings: codexSettings, rules: codexRules, sandbox: codexSandbox, unread: codexUnread, environment: codexEnvironment}

// codexSettings leaves out the files of a project that the person has not trusted,
// as Codex does: a cloned repository must not be able to loosen anything.
func codexSettings(v view) []SettingsFile {
	paths := []string{codexSystem + "/config.toml", v.user + "/config.toml"}
	for _, profile := range v.flag(false, "-p", "--profile") {
		paths = append(paths, v.user+"/"+profile+".config.toml")
	}
	files := readFiles(paths...)
	if own := readFiles(slices.DeleteFunc(v.under(".codex/config.toml"), func(path string) bool { return path == paths[1] })...); len(own) > 0 && codexTrusts(v, files) {
		files = append(files, own...)
	}
	for _, setting := range v.flag(false, "-c", "--config") {
		if key, value, _ := strings.Cut(setting, "="); decodeTOML([]byte(setting), new(map[string]any)) != nil {
			setting = fmt.Sprintf("%s=%q", key, value) // a value that is no TOML is a string
		}
		files = append(files, SettingsFile{Path: "--config", Text: []byte(setting)})
	}
	return append(files, readFiles(codexSystem+"/managed_config.toml")...)
}

func codexTrusts(v view, files []SettingsFile) (trusts bool) {
	for _, file := range files {
		var config struct {
			Projects map[string]struct {
				TrustLevel string `toml:"trust_level"`
			}
		}
		_ = decodeTOML(file.Text, &config) // a file with a mistake trusts nothing
		for _, dir := range v.folders {
			if level := config.Projects[dir].TrustLevel; level != "" {
				trusts = level == "trusted"
			}
		}
	}
	return trusts
}

func codexRules(v view, r *ruleReader) {
	r.add(parseCodexRequirements, readFiles(codexSystem+"/requirements.toml")...)
	folders := slices.Compact(slices.Concat([]string{codexSystem + "/rules", v.user + "/rules"}, v.under(".codex/rules")))
	r.add(parseCodex, readFiles(filesIn(".rules", folders...)...)...)
	// Codex asks about a forced rm in every mode, or refuses it where it cannot ask.
	if _, err := os.Stat(v.user); err == nil { // Codex has run on this machine
		r.fallbacks = append(r.fallbacks, rules.Rule{Decision: rules.Ask, Text: "rm -f", File: "Codex itself", Glob: "rm -f *", BuiltIn: true})
	}
}

// parseCodex reads a Starlark file of prefix_rule calls. Codex accepts more of the language than
// this library does, so a valid file may fail here. Each program that a failing statement names
// then gets an ask rule.
func parseCodex(file SettingsFile) (found fileRules) {
	addRule := func(pattern [][]string, decision string) error { return found.addPattern(file.Path, pattern, decision) }
	for _, failure := range runStarlark(file.Path, string(file.Text), addRule) {
		found.mistake(failure.err)
		for _, first := range regexp.MustCompile(`[\[(]\s*f?["']([\w./-]+)["']`).FindAllStringSubmatch(failure.code, -1) {
			found.list = append(found.list, rules.Rule{Decision: rules.Ask, Text: first[1] + " (in code that cuemux cannot evaluate)", File: file.Path, Glob: first[1] + " *"})
		}
	}
	return found
}

func parseCodexRequirements(file SettingsFile) (found fileRules) {
	var requirements struct {
		Rules struct {
			PrefixRules []struct {
				Decision string
				Pattern  []struct {
					Token string
					AnyOf []string `toml:"any_of"`
				}
			} `toml:"prefix_rules"`
		}
	}
	found.mistake(decodeTOML(file.Text, &requirements))
	for _, rule := range requirements.Rules.PrefixRules {
		var pattern [][]string
		for _, token := range rule.Pattern {
			if token.Token != "" {
				token.AnyOf = []string{token.Token}
			}
			pattern = append(pattern, token.AnyOf)
		}
		found.mistake(found.addPattern(file.Path, pattern, rule.Decision))
	}
	return found
}

// addPattern adds a rule for each prefix that a pattern's alternatives give.
func (f *fileRules) addPattern(path string, pattern [][]string, word string) error {
	const mostPrefixes = 10_000
	decision, known := map[string]rules.Decision{"forbidden": rules.Deny, "prompt": rules.Ask, "allow": rules.Pass, "": rules.Pass}[word]
	if !known {
		return fmt.Errorf("%q is not a decision", word)
	}
	prefixes := []string{""}
	for _, alternatives := range pattern {
		if len(f.list)+len(f.allowed)+len(prefixes)*len(alternatives) > mostPrefixes {
			return errors.New("the patterns have more than 10,000 combinations")
		}
		var longer []string
		for _, prefix := range prefixes {
			for _, word := range alternatives {
				longer = append(longer, prefix+word+" ")
			}
		}
		prefixes = longer
	}
	for _, prefix := range prefixes {
		switch {
		case rules.CoversEverything(prefix):
		case decision == rules.Pass:
			f.allowed = append(f.allowed, prefix+"*")
		default:
			f.list = append(f.list, rules.Rule{Decision: decision, Text: strings.TrimSpace(prefix), File: path, Glob: prefix + "*"})
		}
	}
	return nil
}

func codexUnread(v view) []string {
	unread := managedProfiles("com.openai.codex")
	for _, file := range slices.Concat(codexSettings(v), readFiles(append(v.under(".codex/hooks.json"), v.user+"/hooks.json")...)) {
		var has struct {
			Hooks struct{ PreToolUse, PermissionRequest []hookEntry }
		}
		if decodeTOML(file.Text, &has) != nil {
			_ = decodeJSON(file.Text, &has) // Codex runs no hook from a file with a mistake
		}
		if guardsShell(slices.Concat(has.Hooks.PreToolUse, has.Hooks.PermissionRequest), "Bash") {
			unread = append(unread, "the hooks for Bash in "+file.Path)
		}
	}
	return slices.Compact(unread)
}
