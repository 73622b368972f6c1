// Package install registers cuemux with an MCP client.
//
// It promises:
//   - a config that it cannot parse is refused, and left as it is;
//   - nothing changes but cuemux's own entry, and in that, nothing the user has set
//     but the program's path;
//   - a second run changes nothing.
//
// The client's own command makes the entry where it can. No such command can
// mend an entry without dropping what the user added to it, and Codex's cannot
// set a time limit, so the rest is done by editing the file.
package install

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// entryName is the server's name in every client.
const entryName = "cuemux"

// Server says how a client is to start cuemux.
type Server struct {
	// Program is the absolute path of the binary.
	Program string
	// Tools and ReadOnly are flags of "serve". An existing entry keeps those that
	// are not given.
	Tools    string
	ReadOnly bool
}

func (s Server) args() []string { return s.argsFrom([]string{"serve"}) }

// argsFrom returns old with the server's flags put in.
func (s Server) argsFrom(old []string) []string {
	args := slices.Clone(old)
	if s.Tools != "" {
		at := slices.IndexFunc(args, func(arg string) bool { return arg == "--tools" || strings.HasPrefix(arg, "--tools=") })
		switch {
		case at < 0:
			args = append(args, "--tools", s.Tools)
		case args[at] == "--tools":
			args = slices.Replace(args, at+1, min(at+2, len(args)), s.Tools)
		default:
			args[at] = "--tools=" + s.Tools
		}
	}
	if s.ReadOnly && !slices.Contains(args, "--read-only") {
		args = append(args, "--read-only")
	}
	return args
}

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
	text, err := c.format.set(nil, c.table, c.settings(server))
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
		outcome = Added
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

// addByCommand runs the client's own command, if it has one and is on PATH, and
// returns the config as it is then.
func (c Client) addByCommand(ctx context.Context, server Server, before config) (config, error) {
	program, err := exec.LookPath(c.Name)
	if c.add == nil || err != nil {
		return before, nil //nolint:nilerr // an editor's extension reads the same file, and has no command
	}
	args := append(append(c.add[:len(c.add):len(c.add)], server.Program), server.args()...)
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
		forced := s.key == c.programKey || s.key == argsKey && (server.Tools != "" || server.ReadOnly)
		if items, _ := old.([]any); s.key == argsKey && len(items) > 0 {
			s.value = list(server.argsFrom(words(items)))
		}
		if !has || forced && !reflect.DeepEqual(old, s.value) {
			changes = append(changes, s)
		}
	}
	return changes, nil
}

func (c Client) byHand() string {
	return fmt.Sprintf("`cuemux install %s --print` shows the entry to add by hand", c.Name)
}
