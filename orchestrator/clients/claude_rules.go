package clients

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/rules"
)

var claudeGuards = guards{settings: claudeSettings, rules: claudeRules, sandbox: claudeSandbox, unread: claudeUnread}

func claudeSettings(v view) []SettingsFile {
	paths := []string{v.user + "/settings.json"}
	for _, dir := range v.under(".claude") {
		if dir != v.user { // the project is the home folder
			paths = append(paths, dir+"/settings.json")
		}
	}
	files := readFiles(append(paths, v.under(".claude/settings.local.json")...)...)
	for _, value := range v.flag(false, "--settings") {
		if strings.HasPrefix(strings.TrimSpace(value), "{") {
			files = append(files, SettingsFile{Path: "--settings", Text: []byte(value)})
		} else {
			files = append(files, readFiles(resolve(v.project, value))...)
		}
	}
	managed := systemFolder("claude-code", "ClaudeCode")
	// The last is Claude Code's copy of the settings that an organisation's server gives it.
	return append(files, readFiles(slices.Concat(
		[]string{managed + "/managed-settings.json"}, filesIn(".json", managed+"/managed-settings.d"), []string{v.user + "/remote-settings.json"})...)...)
}

func claudeRules(v view, r *ruleReader) {
	files := claudeSettings(v)
	if values := v.flag(true, "--disallowedTools", "--disallowed-tools"); len(values) > 0 {
		entries := regexp.MustCompile(`\w+\([^)]*\)`).FindAllString(strings.Join(values, " "), -1)
		text, _ := json.Marshal(map[string]any{"permissions": map[string]any{"deny": entries}})
		files = append(files, SettingsFile{Path: "--disallowedTools", Text: text})
	}
	r.add(func(file SettingsFile) fileRules { return parseClaude(file, claudePlace(v, file.Path)) }, files...)
}

// claudePlace says where a file's paths start. A project's file above the project
// holds for its own folder too, so that its rules mean the same from a subfolder.
func claudePlace(v view, path string) rules.Place {
	place, dir := rules.Place{File: path, Projects: []string{v.project}}, filepath.Dir(path)
	switch at := slices.Index(v.under(".claude"), dir); {
	case path == v.user+"/settings.json":
		place.Base = v.user
	case at >= 0:
		place.Projects = slices.Compact(slices.Concat(v.folders[at:at+1], v.folders[at:]))
	case slices.ContainsFunc(v.flag(false, "--settings"), func(value string) bool { return resolve(v.project, value) == path }):
		place.Base = dir
	}
	return place
}

func parseClaude(file SettingsFile, place rules.Place) (found fileRules) {
	var settings struct{ Permissions struct{ Deny, Ask any } }
	if err := decodeJSON(file.Text, &settings); err != nil {
		found.mistake(err)
		settings.Permissions.Deny, settings.Permissions.Ask = listAfter("deny", file.Text), listAfter("ask", file.Text)
	}
	deny := stringsIn(settings.Permissions.Deny)
	add := func(decision rules.Decision, entries []string) {
		for _, entry := range entries {
			if tool, argument := rules.SplitEntry(entry); tool == "Bash" && !rules.CoversEverything(rules.CommandGlob(argument)) {
				found.list = append(found.list, rules.Rule{Decision: decision, Text: entry, File: file.Path, Glob: rules.CommandGlob(argument), AsWritten: true})
			}
		}
	}
	add(rules.Deny, deny)
	add(rules.Ask, stringsIn(settings.Permissions.Ask))
	// Claude Code does not hold its shell to an ask rule about files.
	found.list = append(found.list, rules.FileRules(rules.Deny, deny, place)...)
	return found
}

// listAfter returns the strings that follow a key, in JSON that has a mistake.
func listAfter(key string, text []byte) (list []any) {
	const quoted = `"(?:[^"\\\n]|\\.)*"`
	items := regexp.MustCompile(`"` + key + `"\s*:\s*\[((?:[\s,]*` + quoted + `)*)`).FindSubmatch(text)
	if items == nil {
		return nil
	}
	for _, item := range regexp.MustCompile(quoted).FindAll(items[1], -1) {
		var entry any
		_ = json.Unmarshal(item, &entry) // a bad escape leaves no string
		list = append(list, entry)
	}
	return list
}

func claudeUnread(v view) []string {
	unread := managedProfiles("com.anthropic.claudecode")
	for _, file := range claudeSettings(v) {
		var settings struct {
			Hooks        struct{ PreToolUse, PermissionRequest []hookEntry }
			PolicyHelper any
		}
		_ = decodeJSON(file.Text, &settings) // Rules reports a mistake
		if guardsShell(slices.Concat(settings.Hooks.PreToolUse, settings.Hooks.PermissionRequest), "Bash") {
			unread = append(unread, "the hooks for Bash in "+file.Path)
		}
		if settings.PolicyHelper != nil {
			unread = append(unread, "the policyHelper in "+file.Path)
		}
	}
	return unread
}
