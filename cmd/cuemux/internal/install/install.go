// Package install registers cuemux with an MCP client.
//
// It promises:
//   - a config that it cannot parse is refused, and left as it is;
//   - nothing changes but cuemux's own entry and hooks, and in those, nothing the user has set
//     but the program's path and the flags that are given;
//   - a second run changes nothing;
//   - Uninstall takes back what Install did, and nothing that the user has done since.
//
// The client's own command makes the entry where it can. No such command can
// update an entry without dropping what the user added to it, and Codex's cannot
// set a time limit, so the rest is done by editing the file.
package install

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"cuemux/cmd/cuemux/internal/skill"
	"cuemux/store"
)

// entryName is the server's name in every client.
const entryName = "cuemux"

// Snippet is what Install would write into a file that is empty.
type Snippet struct{ Path, Text string }

// Snippets returns the server's entry, and then what else the client needs.
func (c Client) Snippets(server Server) ([]Snippet, error) {
	if c.skillOnly {
		return []Snippet{{c.Config, skill.Text()}}, nil
	}
	entry, err := c.format.set(nil, c.path(), c.settings(server))
	if err == nil && c.Name == "codex" {
		entry, err = c.withApprovals(entry, server)
	}
	snippets := []Snippet{{c.Config, string(entry)}}
	if err != nil || c.claudeSettings == "" {
		return snippets, err
	}
	settings, _ := newJSONDocument(nil)
	addClaudeHooks(settings, server.Program)
	return append(snippets, Snippet{c.claudeSettings, string(settings.Pack())}), nil
}

// Report says what was done, a sentence for each part, also after an error.
type Report struct {
	Lines   []string
	Changed bool
}

func (r *Report) changed(format string, args ...any) {
	r.note(format, args...)
	r.Changed = true
}

func (r *Report) note(format string, args ...any) {
	r.Lines = append(r.Lines, fmt.Sprintf(format, args...))
}

// Install makes the client start the server, and sets up what else it needs.
func (c Client) Install(ctx context.Context, home store.Home, server Server) (report Report, err error) {
	if c.skillOnly {
		err = c.installSkill(home, &report)
		return report, err
	}
	config, err := c.load()
	if err != nil {
		return report, err
	}
	defer c.keepReceipts(home)()
	switch c.Name {
	case "claude":
		err = c.installInClaude(ctx, server, config, &report)
	case "codex":
		err = c.installInCodex(ctx, server, config, &report)
	default:
		err = c.register(ctx, server, config, &report)
	}
	return report, err
}

// register adds the server's entry, or brings it up to date.
func (c Client) register(ctx context.Context, server Server, config document, report *Report) (err error) {
	isNew := config.entry == nil
	if isNew {
		if config, err = c.addByCommand(ctx, server, config); err != nil {
			return err
		}
	}
	changes, err := c.changes(server, config.entry)
	if err == nil && len(changes) > 0 {
		err = c.edit(config, changes)
	}
	switch {
	case err != nil:
		return err
	case isNew:
		report.changed("Registered cuemux in %s.", c.Config)
	case len(changes) > 0:
		report.changed("Updated cuemux in %s.", c.Config)
	default:
		report.note("cuemux is already registered in %s.", c.Config)
	}
	return nil
}

// addByCommand runs the client's own command, if it has one and is on PATH, and
// returns the config as it is then.
func (c Client) addByCommand(ctx context.Context, server Server, before document) (document, error) {
	program, err := exec.LookPath(c.Name)
	if c.add == nil || err != nil {
		return before, nil //nolint:nilerr // an editor's extension reads the same file, and has no command
	}
	args := slices.Concat(c.add, []string{server.Program}, c.args(server, nil))
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return before, fmt.Errorf("`%s mcp add` failed (%w): %s\n%s", c.Name, err, strings.TrimSpace(string(out)), c.byHand())
	}
	return c.load()
}

// runsCuemux reports whether an entry starts cuemux directly, under its own name or that of program.
func (c Client) runsCuemux(entry map[string]any, program string) bool {
	runs, _ := entry[c.programKey].(string)
	return filepath.Base(runs) == entryName || filepath.Base(runs) == filepath.Base(program)
}

// changes returns the settings that an entry lacks.
func (c Client) changes(server Server, entry map[string]any) ([]setting, error) {
	if len(entry) > 0 && !c.runsCuemux(entry, server.Program) {
		return nil, fmt.Errorf("%s already has a server named %s that does not run this program directly; "+
			"it was left as it is. Rename or remove it, and try again", c.Config, entryName)
	}
	var changes []setting
	for _, s := range c.settings(server) {
		old, has := entry[s.key]
		oldList, _ := old.([]any)
		oldTable, _ := old.(map[string]any)
		switch wanted, isTable := s.value.(map[string]any); {
		case !has || s.key == c.programKey:
		case s.key == argsKey:
			s.value = list(c.args(server, words(oldList)))
		case s.key == forwardedKey && slices.Contains(oldList, "CUEMUX_HOME"):
			s.value = list(withOwnVariables(words(oldList)))
		case isTable && oldTable != nil:
			merged := maps.Clone(wanted)
			maps.Copy(merged, oldTable)
			s.value = merged
		default:
			s.value = old
		}
		if !reflect.DeepEqual(old, s.value) {
			changes = append(changes, s)
		}
	}
	return changes, nil
}

func (c Client) byHand() string {
	return fmt.Sprintf("`cuemux install %s --print` shows the entry to add by hand", c.Name)
}
