// Package install registers cuemux with an MCP client.
//
// It promises:
//   - a config that it cannot parse is refused, and left as it is;
//   - nothing changes but cuemux's own entry, and in that, nothing the user has set
//     but the program's path and the flags that are given;
//   - a second run changes nothing.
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
)

// entryName is the server's name in every client.
const entryName = "cuemux"

// Outcome is what Register did.
type Outcome int

// The outcomes.
const (
	Unchanged Outcome = iota
	Added
	Updated
)

// Snippet returns the entry as it would stand in an empty config.
func (c Client) Snippet(server Server) (string, error) {
	text, err := c.format.set(nil, c.table, c.settings(server.forNewEntry()))
	return string(text), err
}

// Register makes the client's config start the server.
func (c Client) Register(ctx context.Context, server Server) (Outcome, error) {
	config, err := c.load()
	if err != nil {
		return Unchanged, err
	}
	outcome := Updated
	if config.entry == nil {
		outcome, server = Added, server.forNewEntry()
		if config, err = c.addByCommand(ctx, server, config); err != nil {
			return Unchanged, err
		}
	}
	changes, err := c.changes(server, config.entry)
	switch {
	case err != nil:
		return Unchanged, err
	case len(changes) > 0:
		return outcome, c.edit(config, changes)
	case outcome == Added:
		return Added, nil
	}
	return Unchanged, nil
}

// NamesPreset reports whether the client's entry chooses a preset.
func (c Client) NamesPreset() bool {
	config, _ := c.load() // a config that cannot be read has no entry
	args, _ := config.entry[argsKey].([]any)
	return flagIndex(words(args), presetFlag) >= 0
}

// addByCommand runs the client's own command, if it has one and is on PATH, and
// returns the config as it is then.
func (c Client) addByCommand(ctx context.Context, server Server, before config) (config, error) {
	program, err := exec.LookPath(c.Name)
	if c.add == nil || err != nil {
		return before, nil //nolint:nilerr // an editor's extension reads the same file, and has no command
	}
	args := append(append(c.add[:len(c.add):len(c.add)], server.Program), c.args(server, nil)...)
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return before, fmt.Errorf("`%s mcp add` failed (%w): %s\n%s", c.Name, err, strings.TrimSpace(string(out)), c.byHand())
	}
	return c.load()
}

// changes returns the settings that an entry lacks.
func (c Client) changes(server Server, entry map[string]any) ([]setting, error) {
	program, _ := entry[c.programKey].(string)
	if name := filepath.Base(program); len(entry) > 0 && name != entryName && name != filepath.Base(server.Program) {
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
