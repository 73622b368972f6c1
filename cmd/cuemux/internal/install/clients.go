package install

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"cuemux/orchestrator/clients"
)

// toolSeconds outlasts the longest wait that a tool call may ask for, 600 s.
const toolSeconds = 660

const argsKey, forwardedKey = "args", "env_vars"

// Client is an MCP client, and where and how it keeps its servers.
type Client struct {
	// Name is also that of its program.
	Name, Title string
	// Config is the path of the user's own config file.
	Config string

	// skillOnly means that it has no MCP. Config is then the file of a skill that teaches the command line.
	skillOnly bool
	// claudeSettings is the file with Claude Code's hooks. Other clients have none.
	claudeSettings string

	format format
	// table holds the servers, and programKey is an entry's key for the program.
	table, programKey string
	// extras are settings besides the program and its arguments.
	extras []setting
	// flags are those of "serve" that the client needs.
	flags []flag
	// add holds the arguments of the client's own "mcp add", up to the server's program.
	add []string
}

// setting is a key of the entry. Its value is a string, bool, int, []any of
// strings, or in JSON a map[string]any.
type setting struct {
	key   string
	value any
}

func known(home string) []Client {
	// under returns path in the folder that a variable names, else fallback.
	under := func(variable, path, fallback string) string {
		if dir := os.Getenv(variable); dir != "" {
			return filepath.Join(dir, path)
		}
		return fallback
	}
	applications := under("XDG_CONFIG_HOME", "", home+"/.config")
	if runtime.GOOS == "darwin" {
		applications = home + "/Library/Application Support"
	}
	return []Client{
		{
			Name: "claude", Title: "Claude Code", Config: under("CLAUDE_CONFIG_DIR", ".claude.json", home+"/.claude.json"),
			format: jsonFormat{}, table: "mcpServers", programKey: "command",
			claudeSettings: clients.Claude.Folder() + "/settings.json",
			extras:         []setting{{"type", "stdio"}},
			add:            []string{"mcp", "add", "--scope", "user", entryName, "--"},
		},
		{
			Name: "codex", Title: "Codex", Config: clients.Codex.Folder() + "/config.toml",
			format: tomlFormat{}, table: "mcp_servers", programKey: "command",
			extras: []setting{
				{"tool_timeout_sec", toolSeconds}, {"supports_parallel_tool_calls", true},
				{forwardedKey, list(forwarded)},
				{"omit_tools_from", list([]string{"deferred"})}, // or its models must search for them
			},
			add: []string{"mcp", "add", entryName, "--"},
		},
		{
			Name: "gemini", Title: "Gemini CLI", Config: clients.Gemini.Folder() + "/settings.json",
			format: jsonFormat{}, table: "mcpServers", programKey: "command",
			// Gemini drops a variable with AUTH in its name unless the entry sets it.
			extras: []setting{{"timeout", toolSeconds * 1000}, {"env", map[string]any{"SSH_AUTH_SOCK": "$SSH_AUTH_SOCK"}}},
			add:    []string{"mcp", "add", "--scope", "user", entryName},
		},
		{
			Name: "goose", Title: "goose",
			Config: under("GOOSE_PATH_ROOT", "config/config.yaml", under("XDG_CONFIG_HOME", "goose/config.yaml", home+"/.config/goose/config.yaml")),
			format: yamlFormat{}, table: "extensions", programKey: "cmd",
			extras: []setting{
				{"type", "stdio"}, {"name", entryName}, {"description", "A terminal that a person can watch"},
				{"enabled", true}, {"timeout", toolSeconds},
			},
		},
		{
			Name: "cursor", Title: "Cursor", Config: home + "/.cursor/mcp.json",
			format: jsonFormat{}, table: "mcpServers", programKey: "command",
			extras: []setting{{"type", "stdio"}},
			flags:  []flag{{"--project", WorkspaceFolder}}, // it starts servers in the home folder
		},
		{
			Name: "claude-desktop", Title: "Claude Desktop", Config: applications + "/Claude/claude_desktop_config.json",
			format: jsonFormat{}, table: "mcpServers", programKey: "command",
			flags: []flag{{"--max-wait", "50"}}, // it stops a call at about 60 s
		},
		{Name: "pi", Title: "pi", Config: under("PI_CODING_AGENT_DIR", "", home+"/.pi/agent") + "/skills/cuemux/SKILL.md", skillOnly: true},
	}
}

// forwarded is what Codex must be told to pass on: the way to the person's tmux,
// keys and desktop, and cuemux's own settings. TMUX_PANE is left out, since Codex's
// shared daemon would pass that of another pane.
var forwarded = []string{
	"TMUX", "TMUX_TMPDIR", "SSH_AUTH_SOCK", "ZDOTDIR", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR",
	"DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "CODEX_HOME", "CUEMUX_CONFIG", "CUEMUX_PRESET",
	"CUEMUX_HOME", "CUEMUX_BACKEND", "CUEMUX_TMUX", "CUEMUX_TMUX_SOCKET", "CUEMUX_SESSION", "CUEMUX_SHELL", "CUEMUX_ITERM", "CUEMUX_AGENTS",
	"CUEMUX_NOTIFY", "CUEMUX_NOTIFY_AFTER", "CUEMUX_MAX_TASKS", "CUEMUX_MAX_LOG", "CUEMUX_KEEP_SIZE", "CUEMUX_KEEP_FOR", "CUEMUX_IDLE_SESSION",
	"CUEMUX_STUCK_AFTER", "CUEMUX_HOST_TIMEOUT", "ALAN_DB_PATH", "NEVERHANG_TIMEOUT_DEFAULT", "NEVERHANG_TIMEOUT_MAX", "TMUX_REPL_KINDS",
}

// withOwnVariables completes a list that an earlier cuemux wrote. Without
// CUEMUX_CONFIG, say, the server would not see the user's rules.
func withOwnVariables(names []string) []string {
	for _, name := range forwarded {
		if strings.HasPrefix(name, "CUEMUX_") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Names returns the names of the clients.
func Names() []string {
	var names []string
	for _, c := range known("") {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client with this name.
func Find(name string) (Client, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Client{}, fmt.Errorf("%w; set it to your home folder", err)
	}
	all := known(home)
	at := slices.IndexFunc(all, func(c Client) bool { return c.Name == name })
	if at < 0 {
		return Client{}, fmt.Errorf("%q is not a known client; use %s", name, strings.Join(Names(), ", "))
	}
	return all[at], nil
}

func (c Client) settings(server Server) []setting {
	return append([]setting{{c.programKey, server.Program}, {argsKey, list(c.args(server, nil))}}, c.extras...)
}

func words(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return texts
}

// list gives words the type that every format parses a list into.
func list(words []string) []any {
	items := make([]any, len(words))
	for i, word := range words {
		items[i] = word
	}
	return items
}
