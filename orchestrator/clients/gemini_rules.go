package clients

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/rules"
)

const geminiShell = "run_shell_command"

var geminiGuards = guards{settings: geminiSettings, rules: geminiRules, sandbox: geminiSandbox, unread: geminiUnread}

func geminiSystem() string { return systemFolder("gemini-cli", "GeminiCli") }

func geminiSettings(v view) []SettingsFile {
	system := cmp.Or(v.getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), geminiSystem()+"/settings.json")
	defaults := cmp.Or(v.getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Dir(system)+"/system-defaults.json")
	return readFiles(slices.Compact(slices.Concat([]string{defaults, v.user + "/settings.json"}, v.under(".gemini/settings.json"), []string{system}))...)
}

func geminiRules(v view, r *ruleReader) {
	settings := geminiSettings(v)
	r.add(parseGeminiSettings, settings...)
	extensions := geminiExtensions(v)
	for _, dir := range extensions {
		r.add(parseGeminiSettings, readFiles(dir+"/gemini-extension.json")...)
	}
	r.add(parseGeminiPolicy, geminiPolicies(v, settings, extensions)...)
}

func geminiPolicies(v view, settings []SettingsFile, extensions []string) []SettingsFile {
	var named []string
	for _, value := range v.flag(false, "--policy", "--admin-policy") {
		named = append(named, strings.Split(value, ",")...)
	}
	for _, file := range settings {
		var paths struct{ PolicyPaths, AdminPolicyPaths any }
		_ = decodeJSON(file.Text, &paths) // parseGeminiSettings reports a mistake
		named = slices.Concat(named, stringsIn(paths.PolicyPaths), stringsIn(paths.AdminPolicyPaths))
	}
	places := append(v.under(".gemini/policies"), geminiSystem()+"/policies", v.user+"/policies")
	for _, dir := range extensions {
		places = append(places, dir+"/policies")
	}
	var paths []string
	for _, path := range named {
		path = resolve(v.project, os.Expand(strings.TrimSpace(path), v.getenv))
		if places = append(places, path); strings.HasSuffix(path, ".toml") {
			paths = append(paths, path)
		}
	}
	paths = append(paths, filesIn(".toml", places...)...)
	slices.Sort(paths)
	return readFiles(slices.Compact(paths)...)
}

// geminiExtensions returns the folders of the extensions that are switched on for the project.
func geminiExtensions(v view) (dirs []string) {
	installed := filesIn("", v.user+"/extensions")
	if len(installed) == 0 {
		return nil
	}
	var switches map[string]struct{ Overrides []string }
	for _, file := range readFiles(v.user + "/extensions/extension-enablement.json") {
		_ = decodeJSON(file.Text, &switches) // after an error, every extension counts as on
	}
	for _, dir := range installed {
		isOn := true
		for _, override := range switches[filepath.Base(dir)].Overrides { // such as "!/home/me/*"; the last that fits decides
			folder, withSubfolders := strings.CutSuffix(strings.TrimPrefix(override, "!"), "*")
			if folder = strings.TrimSuffix(folder, "/") + "/"; v.project+"/" == folder || withSubfolders && strings.HasPrefix(v.project+"/", folder) {
				isOn = !strings.HasPrefix(override, "!")
			}
		}
		var install struct{ Type, Source string }
		for _, file := range readFiles(dir + "/.gemini-extension-install.json") {
			if decodeJSON(file.Text, &install) == nil && install.Type == "link" {
				dir = install.Source
			}
		}
		if isOn {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

type geminiRule struct {
	ToolName, CommandPrefix   any // a string or a list
	CommandRegex, ArgsPattern string
	Decision, McpName         string
	Modes                     []string
}

// parseGeminiPolicy reads the rules that name commands. Their priorities are not
// read, since they only matter against allow rules.
func parseGeminiPolicy(file SettingsFile) (found fileRules) {
	var policy struct{ Rule []geminiRule }
	if err := decodeTOML(file.Text, &policy); err != nil {
		found.mistake(err)
		policy.Rule = nil
		for _, table := range regexp.MustCompile(`(?m)^\s*\[\[rule\]\]`).Split(string(file.Text), -1)[1:] {
			if rule := (geminiRule{}); decodeTOML([]byte(table), &rule) == nil {
				policy.Rule = append(policy.Rule, rule)
			}
		}
	}
	deniesTheRest := false
	for _, rule := range policy.Rule {
		decision, known := map[string]rules.Decision{"deny": rules.Deny, "ask_user": rules.Ask, "allow": rules.Pass}[strings.ToLower(rule.Decision)]
		if !known {
			found.mistake(fmt.Errorf("%q is not a decision; use deny, ask_user or allow", rule.Decision))
			decision = rules.Ask
		}
		tools, prefixes := stringsIn(rule.ToolName), stringsIn(rule.CommandPrefix)
		namesCommand := len(prefixes) > 0 || rule.CommandRegex != "" // only the shell has these
		forShell := namesCommand || slices.Contains(tools, geminiShell) || slices.Contains(tools, "*")
		if !forShell || rule.McpName != "" || slices.Equal(rule.Modes, []string{"plan"}) {
			continue
		}
		found.addPrefixes(decision, file.Path, prefixes)
		for _, expression := range []string{rule.CommandRegex, rule.ArgsPattern} {
			if decision != rules.Pass && strings.Trim(expression, "^.*+$") != "" {
				found.list = append(found.list, rules.Rule{Decision: decision, Text: expression, File: file.Path, Regexp: expression, InJSON: expression == rule.ArgsPattern})
			}
		}
		if forAll := !namesCommand && rule.ArgsPattern == ""; forAll && decision == rules.Pass && !slices.Equal(rule.Modes, []string{"yolo"}) {
			found.list = append(found.list, geminiOwnRules()...)
		} else if forAll && decision == rules.Deny {
			deniesTheRest = true
		}
	}
	if deniesTheRest && len(found.allowed) > 0 { // an allow list, rather than a way to switch the whole shell off
		found.fallbacks = []rules.Rule{{Decision: rules.Deny, Text: geminiShell, File: file.Path, Glob: "*"}}
	}
	return found
}

// geminiOwnRules returns what Gemini asks about even when its whole shell is allowed.
// Otherwise it asks about nearly every command, and about a call of cuemux as well.
func geminiOwnRules() (list []rules.Rule) {
	for _, prefix := range []string{"rm -f", "ln -s", "find * -delete", "find * -exec*", "find * -ok*"} {
		list = append(list, rules.Rule{Decision: rules.Ask, Text: prefix, File: "Gemini CLI itself", Glob: prefix + " *", BuiltIn: true})
	}
	return list
}

func (f *fileRules) addPrefixes(decision rules.Decision, path string, prefixes []string) {
	for _, prefix := range prefixes {
		switch {
		case rules.CoversEverything(prefix):
		case decision == rules.Pass:
			f.allowed = append(f.allowed, prefix+" *")
		default:
			f.list = append(f.list, rules.Rule{Decision: decision, Text: prefix, File: path, Glob: prefix + " *", AsWritten: true})
		}
	}
}

// parseGeminiSettings reads entries such as "run_shell_command(rm)", from the
// settings or from an extension's manifest.
func parseGeminiSettings(file SettingsFile) (found fileRules) {
	var settings struct {
		Tools        struct{ Exclude, Core, Allowed any }
		ExcludeTools any
	}
	found.mistake(decodeJSON(file.Text, &settings))
	prefixesIn := func(lists ...any) (prefixes []string) {
		for _, list := range lists {
			for _, entry := range stringsIn(list) {
				if tool, prefix := rules.SplitEntry(entry); tool == geminiShell || tool == "ShellTool" {
					prefixes = append(prefixes, prefix)
				}
			}
		}
		return prefixes
	}
	found.addPrefixes(rules.Deny, file.Path, prefixesIn(settings.Tools.Exclude, settings.ExcludeTools))
	// Naming some commands in these lists forbids all others, unless the whole shell is named too.
	listed := slices.Concat(stringsIn(settings.Tools.Core), stringsIn(settings.Tools.Allowed))
	found.addPrefixes(rules.Pass, file.Path, prefixesIn(settings.Tools.Core, settings.Tools.Allowed))
	if slices.Contains(listed, geminiShell) || slices.Contains(listed, "ShellTool") {
		found.list = append(found.list, geminiOwnRules()...)
	} else if len(found.allowed) > 0 {
		found.fallbacks = []rules.Rule{{Decision: rules.Deny, Text: "whatever tools.core and tools.allowed leave out", File: file.Path, Glob: "*"}}
	}
	return found
}

func geminiUnread(v view) (unread []string) {
	settings := geminiSettings(v)
	for _, file := range settings {
		var has struct {
			Hooks    struct{ BeforeTool []hookEntry }
			Security struct{ EnvironmentVariableRedaction struct{ Enabled bool } }
		}
		_ = decodeJSON(file.Text, &has) // Rules reports a mistake
		if guardsShell(has.Hooks.BeforeTool, geminiShell) {
			unread = append(unread, "the hooks for "+geminiShell+" in "+file.Path)
		}
		if has.Security.EnvironmentVariableRedaction.Enabled {
			unread = append(unread, "environmentVariableRedaction in "+file.Path)
		}
	}
	for _, file := range geminiPolicies(v, settings, geminiExtensions(v)) {
		if strings.Contains(string(file.Text), "[[safety_checker]]") {
			unread = append(unread, "the safety checkers in "+file.Path)
		}
	}
	return unread
}
