package clients

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/sandbox"
)

// claudeSandboxSettings has lists of any type, so that one wrong entry spoils nothing else.
type claudeSandboxSettings struct {
	Sandbox struct {
		Enabled     *bool
		Filesystem  struct{ AllowWrite, DenyWrite, AllowRead, DenyRead any }
		Network     struct{ AllowedDomains, DeniedDomains any }
		Credentials struct {
			Preset  string
			Files   []struct{ Path string }
			EnvVars []struct{ Name string }
		}
	}
	Permissions struct{ Allow, AdditionalDirectories any }
}

// claudeCredentials is what Claude Code 2.1.358 hides unless sandbox.credentials.preset is "none".
var claudeCredentials = []string{
	"~/.ssh", "!~/.ssh/known_hosts", "!~/.ssh/*.pub", "~/.aws", "~/.config/gcloud", "~/.azure", "~/.gnupg",
	"~/.vault-token", "~/.terraformrc", "~/.terraform.d/credentials.tfrc.json",
}

func claudeSandbox(v view) (limits sandbox.Limits, isOn bool) {
	var allowed, denied []string
	hidesCredentials := true
	for _, file := range claudeSettings(v) {
		var settings claudeSandboxSettings
		s := &settings.Sandbox
		if decodeJSON(file.Text, &settings) != nil && s.Enabled == nil && regexp.MustCompile(`(?s)"sandbox"\s*:.*"enabled"\s*:\s*true`).Match(file.Text) {
			isOn = true // A syntax error must not switch the sandbox off.
		} else if s.Enabled != nil {
			isOn = *s.Enabled
		}
		base, inProject := v.project, slices.Contains(v.under(".claude"), filepath.Dir(file.Path))
		if file.Path == v.user+"/settings.json" {
			base, inProject = v.user, false
		} else if inProject {
			base = filepath.Dir(filepath.Dir(file.Path))
		}
		paths := func(prefix string, entries ...string) (paths []string) {
			for _, entry := range entries {
				if entry == "" {
					continue
				} else if entry == "~" {
					entry = "~/"
				}
				paths = append(paths, prefix+resolve(base, entry))
				if base != v.project && inProject { // the main checkout's file holds in a worktree too
					paths = append(paths, prefix+resolve(v.project, entry))
				}
			}
			return paths
		}
		limits.Write = append(limits.Write, paths("", stringsIn(s.Filesystem.AllowWrite)...)...)
		for _, dir := range stringsIn(settings.Permissions.AdditionalDirectories) {
			limits.Write = append(limits.Write, resolve(v.project, dir))
		}
		for _, entry := range stringsIn(settings.Permissions.Allow) {
			if tool, path := rules.SplitEntry(entry); tool == "Edit" && (strings.HasPrefix(path, "//") || strings.HasPrefix(path, "~/")) {
				limits.Write = append(limits.Write, resolve(base, path))
			}
		}
		limits.ReadOnly = append(limits.ReadOnly, paths("", stringsIn(s.Filesystem.DenyWrite)...)...)
		limits.Hide = slices.Concat(limits.Hide, paths("", stringsIn(s.Filesystem.DenyRead)...), paths("!", stringsIn(s.Filesystem.AllowRead)...))
		for _, credential := range s.Credentials.Files {
			limits.Hide = append(limits.Hide, paths("", credential.Path)...)
		}
		for _, variable := range s.Credentials.EnvVars {
			limits.Unset = append(limits.Unset, variable.Name)
		}
		if s.Credentials.Preset != "" && !inProject {
			hidesCredentials = s.Credentials.Preset != "none"
		}
		allowed, denied = append(allowed, stringsIn(s.Network.AllowedDomains)...), append(denied, stringsIn(s.Network.DeniedDomains)...)
	}
	if !isOn {
		return sandbox.Limits{}, false
	}
	for _, dir := range v.flag(true, "--add-dir") {
		limits.Write = append(limits.Write, resolve(v.project, dir))
	}
	// Claude Code tells its model to keep temporary files in a folder in this one.
	limits.Write = append(limits.Write, filepath.Join(cmp.Or(v.getenv("CLAUDE_CODE_TMPDIR"), os.TempDir()), "claude-"+strconv.Itoa(os.Getuid())))
	limits.ReadOnly = append(limits.ReadOnly, ".gitconfig", ".gitmodules", ".bashrc", ".bash_profile", ".zshrc", ".zprofile", ".profile", ".ripgreprc")
	limits.Reserved = []string{".mcp.json", ".vscode", ".idea"}
	if limits.Hide = append(limits.Hide, v.user+"/"+claudeLogin); hidesCredentials {
		limits.Hide = append(limits.Hide, claudeCredentials...)
	}
	// Claude Code asks about every host that is not listed. cuemux cannot filter by host, so it gives
	// a network only where all hosts are allowed.
	limits.Network = slices.Contains(allowed, "*") && len(denied) == 0
	return limits, true
}
