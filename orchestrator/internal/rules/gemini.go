package rules

import (
	"fmt"
	"slices"
	"strings"
)

const geminiShell = "run_shell_command"

func geminiSources(user, project string) (sources []source) {
	for _, dir := range []string{systemFolder("gemini-cli", "GeminiCli"), user, project + "/.gemini"} {
		sources = append(sources, source{dir + "/policies/*.toml", parseGeminiPolicy}, source{dir + "/settings.json", parseGeminiSettings})
	}
	return sources
}

// parseGeminiPolicy reads the rules that name commands. Their priorities are not
// read, since they only matter against allow rules.
func parseGeminiPolicy(path string, text []byte) (list []Rule, err error) {
	var policy struct {
		Rule []struct {
			ToolName, CommandPrefix   any // a string or a list
			CommandRegex, ArgsPattern string
			Decision, McpName         string
			Modes                     []string
		}
	}
	if err := decodeTOML(text, &policy); err != nil {
		return nil, err
	}
	for _, rule := range policy.Rule {
		decision, known := map[string]Decision{"deny": Deny, "ask_user": Ask, "allow": Pass}[strings.ToLower(rule.Decision)]
		if !known {
			return nil, fmt.Errorf("%q is not a decision; use deny, ask_user or allow", rule.Decision)
		}
		tools := stringsIn(rule.ToolName)
		namesCommand := rule.CommandPrefix != nil || rule.CommandRegex != "" // only the shell has these
		forShell := namesCommand || slices.Contains(tools, geminiShell) || slices.Contains(tools, "*")
		onlyInPlanMode := slices.Equal(rule.Modes, []string{"plan"})
		if decision == Pass || !forShell || rule.McpName != "" || onlyInPlanMode {
			continue
		}
		for _, prefix := range stringsIn(rule.CommandPrefix) {
			if !coversEverything(prefix) {
				list = append(list, Rule{Decision: decision, Text: prefix, File: path, Glob: prefix + " *"})
			}
		}
		if strings.Trim(rule.CommandRegex, "^.*+$") != "" {
			list = append(list, Rule{Decision: decision, Text: rule.CommandRegex, File: path, Regexp: rule.CommandRegex})
		}
		if strings.Trim(rule.ArgsPattern, "^.*+$") != "" {
			list = append(list, Rule{Decision: decision, Text: rule.ArgsPattern, File: path, Regexp: rule.ArgsPattern, InJSON: true})
		}
	}
	return list, nil
}

func stringsIn(value any) (all []string) {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		if text, ok := value.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

// parseGeminiSettings reads excluded tools such as "run_shell_command(rm)".
func parseGeminiSettings(path string, text []byte) (list []Rule, err error) {
	var settings struct {
		Tools        struct{ Exclude []string }
		ExcludeTools []string
	}
	if err := decodeJSON(text, &settings); err != nil {
		return nil, err
	}
	for _, entry := range slices.Concat(settings.Tools.Exclude, settings.ExcludeTools) {
		if prefix := argumentOf(entry, geminiShell) + argumentOf(entry, "ShellTool"); !coversEverything(prefix) {
			list = append(list, Rule{Decision: Deny, Text: entry, File: path, Glob: prefix + " *"})
		}
	}
	return list, nil
}
