package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/panes/confine"
)

// CodexState is the sandbox that Codex hands over with a call. Codex itself applies it. It is
// decoded here only to describe it, and an unknown format counts as the strictest sandbox.
type CodexState json.RawMessage

type codexProfile struct {
	Type       string
	Network    any
	FileSystem struct {
		Type    string
		Entries []struct {
			Access string
			Path   struct {
				Type, Path, Pattern string
				Value               struct{ Kind, Subpath string }
			}
		}
	} `json:"file_system"`
}

func (state CodexState) profile() codexProfile {
	var read struct {
		PermissionProfile codexProfile
		SandboxPolicy     struct{ Type string } // before permission profiles
	}
	_ = json.Unmarshal(state, &read)
	read.PermissionProfile.Type = cmp.Or(read.PermissionProfile.Type, read.SandboxPolicy.Type)
	return read.PermissionProfile
}

// IsOff reports whether Codex runs its own commands without a sandbox.
func (state CodexState) IsOff() bool {
	return slices.Contains([]string{"disabled", "external", "danger-full-access", "external-sandbox"}, state.profile().Type)
}

// Limits translates Codex's sandbox into the closest limits of the mode "project".
func (state CodexState) Limits(project string) Limits {
	profile := state.profile()
	limits := Limits{Network: profile.Network == "enabled"}
	for _, entry := range profile.FileSystem.Entries {
		path := cmp.Or(entry.Path.Path, entry.Path.Pattern)
		if address, err := url.Parse(path); err == nil && address.Scheme == "file" {
			path = address.Path
		}
		if kind := entry.Path.Value.Kind; kind == "project_roots" || kind == "current_working_directory" {
			path = filepath.Join(project, entry.Path.Value.Subpath)
		}
		switch {
		case path == "":
		case entry.Access == "write":
			limits.Write = append(limits.Write, path)
		case entry.Access == "read":
			limits.ReadOnly = append(limits.ReadOnly, path)
		default:
			limits.Hide = append(limits.Hide, path)
		}
	}
	if profile.FileSystem.Type == "unrestricted" {
		limits.Write = append(limits.Write, project)
	}
	limits.ReadOnly = slices.DeleteFunc(limits.ReadOnly, func(path string) bool { return !isInside(path, limits.Write) })
	limits.Frozen = !isInside(project, limits.Write)
	return limits
}

// withWritable adds dir to the writable folders, so that the shell's hook can write there. It adds
// nothing if Codex already allows writing in TMPDIR.
func (state CodexState) withWritable(dir string) CodexState {
	for _, entry := range state.profile().FileSystem.Entries {
		if entry.Path.Value.Kind == "tmpdir" && entry.Access == "write" && os.Getenv("TMPDIR") != "" {
			return state
		}
	}
	var whole map[string]any
	_ = json.Unmarshal(state, &whole)
	profile, _ := whole["permissionProfile"].(map[string]any)
	files, _ := profile["file_system"].(map[string]any)
	entries, isKnown := files["entries"].([]any)
	if !isKnown {
		return state
	}
	files["entries"] = append(entries, map[string]any{"path": map[string]any{"type": "path", "path": dir}, "access": "write"})
	text, _ := json.Marshal(whole) // it was read from JSON
	return text
}

// ForClient returns the plan that runs a command in Codex's sandbox. program is
// the Codex that has sent the state, or "" if it has not said where it is.
func ForClient(state CodexState, program, project, task string) (plan confine.Plan, err error) {
	limits := state.Limits(project)
	writable := limits.Write
	if !limits.Frozen {
		writable = append(writable, project)
	}
	if _, missing := os.Stat(program); missing != nil || isWritable(program, writable) {
		if program, err = findOutside("codex", append(writable, project)); err != nil {
			return plan, fmt.Errorf("%w, and Codex's sandbox needs it: update Codex, or put it on the PATH of cuemux's entry in Codex's settings", err)
		}
	}
	plan = confine.Plan{Program: program, Write: limits.Write, ReadOnly: limits.ReadOnly, Hide: limits.Hide, Network: limits.Network}
	plan.Scratch = filepath.Join(ownFolderIn(os.TempDir()), "task-"+task)
	plan.ClientArgs = []string{"sandbox", "--sandbox-state-json", string(state.withWritable(plan.Scratch)), "--"}
	// Codex starts outside its sandbox, so it must not find node or bwrap in the project.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return isWritable(dir, []string{project}) })
	plan.Env = []string{"PATH=" + strings.Join(path, ":")}
	for _, name := range []string{"HOME", "CODEX_HOME", "TMPDIR"} {
		if value := os.Getenv(name); value != "" {
			plan.Env = append(plan.Env, name+"="+value)
		}
	}
	return plan, makePrivate(filepath.Dir(plan.Scratch))
}
