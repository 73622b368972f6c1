package clients

import (
	"bytes"
	"maps"
	"strings"

	"cuemux/orchestrator/internal/environ"
)

// codexPolicy is the table shell_environment_policy. Filters is the newer way to write Exclude and IncludeOnly.
type codexPolicy struct {
	Inherit               string
	IgnoreDefaultExcludes bool `toml:"ignore_default_excludes"`
	Exclude               []string
	IncludeOnly           []string `toml:"include_only"`
	Set, Filters          map[string]string
}

func codexEnvironment(v view) *environ.Policy {
	config := struct {
		Policy codexPolicy `toml:"shell_environment_policy"`
	}{codexPolicy{IgnoreDefaultExcludes: true}}
	found, set, filters := false, map[string]string{}, map[string]string{}
	for _, file := range codexSettings(v) {
		if bytes.Contains(file.Text, []byte("shell_environment_policy")) {
			found = true
			_ = decodeTOML(file.Text, &config) // each file overlays the last; Codex does not start with a mistake
			maps.Copy(set, config.Policy.Set)  // tables are merged, and lists replaced
			maps.Copy(filters, config.Policy.Filters)
		}
	}
	if !found {
		return nil
	}
	written := config.Policy
	policy := &environ.Policy{Set: set}
	switch written.Inherit {
	case "core":
		policy.Inherit = strings.Fields("PATH SHELL TMPDIR TEMP TMP HOME LANG LC_ALL LC_CTYPE LOGNAME USER")
	case "none":
		policy.Inherit = []string{}
	}
	if !written.IgnoreDefaultExcludes {
		written.Exclude = append(written.Exclude, "*KEY*", "*SECRET*", "*TOKEN*")
	}
	for pattern, action := range filters {
		if action == "include" {
			written.IncludeOnly = append(written.IncludeOnly, pattern)
		} else {
			written.Exclude = append(written.Exclude, pattern)
		}
	}
	for _, pattern := range written.Exclude {
		policy.Exclude = append(policy.Exclude, strings.ToUpper(pattern))
	}
	for _, pattern := range written.IncludeOnly {
		policy.Only = append(policy.Only, strings.ToUpper(pattern))
	}
	return policy
}
