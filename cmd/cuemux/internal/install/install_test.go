package install

import (
	"slices"
	"strings"
	"testing"
)

var server = Server{Program: `/opt/a "b"/cuemux`}

func named(name string) Client {
	all := known("/home/a")
	return all[slices.IndexFunc(all, func(c Client) bool { return c.Name == name })]
}

// registered is Register without files and commands.
func registered(c Client, text string) (string, error) {
	before, err := c.parse([]byte(text))
	if err != nil {
		return "", err
	}
	changes, err := c.changes(server, before.entry)
	if err != nil || len(changes) == 0 {
		return text, err
	}
	after, err := c.apply(before, changes)
	return string(after), err
}

var layouts = []struct{ name, client, before, after string }{
	{
		"tabs, comments and a trailing comma", "cursor",
		"// mine\n{\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"o\"}, // why\n\t},\n\t\"n\": 12345678901234567890\n} // end",
		"// mine\n{\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"o\"}, // why\n\t\t\"cuemux\": {\n\t\t\t\"command\": PROGRAM,\n" +
			"\t\t\t\"args\": [\"serve\", \"--project\", \"${workspaceFolder}\"],\n\t\t\t\"type\": \"stdio\"\n\t\t}\n\t},\n\t\"n\": 12345678901234567890\n} // end\n",
	},
	{
		"a moved binary, with the user's own settings", "gemini",
		`{"mcpServers": {"cuemux": {"command": /* was */ "/old/cuemux", "args": ["serve", "--read-only"], "timeout": 5, "env": {"A": /* mine */ "b"}}}}`,
		`{"mcpServers": {"cuemux": {"command": /* was */ PROGRAM, "args": ["serve", "--read-only"], "timeout": 5, "env": {"A": /* mine */ "b",` +
			"\n        \"SSH_AUTH_SOCK\": \"$SSH_AUTH_SOCK\"\n      }}}}\n",
	},
	{
		"a header inside a string, and no last newline", "codex",
		"notes = '''\n[mcp_servers.cuemux]\n''' # kept",
		"notes = '''\n[mcp_servers.cuemux]\n''' # kept\n\n[mcp_servers.cuemux]\ncommand = PROGRAM\nargs = [\"serve\"]\n" +
			"tool_timeout_sec = 660\nsupports_parallel_tool_calls = true\nenv_vars = " + literal(list(forwarded)) + "\nomit_tools_from = [\"deferred\"]\n",
	},
	{
		"a quoted header, a long list and a table below", "codex",
		"[ mcp_servers . 'cuemux' ] # ours\ncommand = '/a#b/cuemux'  # old\nargs = [\n  'serve', # all\n]\nenv_vars = []\n\n# about env\n[mcp_servers.cuemux.env]\ncommand = 'x'\n",
		"[ mcp_servers . 'cuemux' ] # ours\ncommand = PROGRAM  # old\nargs = [\n  'serve', # all\n]\nenv_vars = []\n" +
			"tool_timeout_sec = 660\nsupports_parallel_tool_calls = true\nomit_tools_from = [\"deferred\"]\n\n# about env\n[mcp_servers.cuemux.env]\ncommand = 'x'\n",
	},
	{
		"an extension that is turned off", "goose",
		"# mine\nGOOSE_MODE: auto # why\nextensions:\n  cuemux:\n    cmd: /old/cuemux # moved\n    enabled: false\n",
		"# mine\nGOOSE_MODE: auto # why\nextensions:\n  cuemux:\n    cmd: /opt/a \"b\"/cuemux # moved\n    enabled: false\n    args: [serve]\n" +
			"    type: stdio\n    name: cuemux\n    description: A terminal that a person can watch\n    timeout: 660\n",
	},
}

func TestOnlyOurEntryChanges(t *testing.T) {
	for _, c := range layouts {
		want := strings.ReplaceAll(c.after, "PROGRAM", `"/opt/a \"b\"/cuemux"`)
		crlf := strings.NewReplacer("\n", "\r\n")
		variants := map[string]string{c.before: want, "\ufeff" + c.before: want, utf16(c.before): want}
		if strings.Contains(c.before, "\n") {
			variants[crlf.Replace(c.before)] = crlf.Replace(want)
		}
		for before, want := range variants {
			if got, err := registered(named(c.client), before); err != nil || got != want {
				t.Errorf("%s: %v\nfrom %q\ngot  %q\nwant %q", c.name, err, before, got, want)
			}
		}
	}
}

func utf16(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func TestEmptyTablesAreFilled(t *testing.T) {
	for client, texts := range map[string][]string{
		"cursor": {"", " \n", "{}", `{"mcpServers": null}`, "{ // kept\n}"},
		"codex":  {"", "# kept", "[mcp_servers]\n", "[mcp_servers.cuemux]\n"},
		"goose":  {"", "# kept", "---\n", "extensions:\n", "extensions: {} # kept\n", "extensions: # kept\n", "extensions: {a: {cmd: b}}\n"},
	} {
		for _, text := range texts {
			got, err := registered(named(client), text)
			if err != nil || !strings.Contains(got, "serve") || strings.Contains(text, "kept") != strings.Contains(got, "kept") {
				t.Errorf("%s from %q: %q, %v", client, text, got, err)
			}
		}
	}
}

func TestAnEarlierListOfVariablesGainsOnlyOurOwn(t *testing.T) {
	got, err := registered(named("codex"), "[mcp_servers.cuemux]\ncommand = 'cuemux'\nenv_vars = ['MINE', 'CUEMUX_HOME']\n")
	if err != nil || !strings.Contains(got, `["MINE", "CUEMUX_HOME", "CUEMUX_CONFIG"`) || strings.Contains(got, "SSH_AUTH_SOCK") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"cursor", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"cursor", "[]", "JSON object"},
		{"cursor", `{"mcpServers": []}`, "mcpServers must hold names"},
		{"cursor", `{"mcpServers": {"cuemux": {"command": "ssh", "args": ["host", "cuemux", "serve"]}}}`, "Rename or remove it"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "mcp_servers = { other = { command = 'o' } }\n", "cannot be edited safely"},
		{"goose", "a: 1\n b: 2\n", "line 2"},
		{"goose", "a: 1\n---\nb: 2\n", "more than one"},
		{"goose", "base: &b {other: {cmd: o}}\nextensions: *b\n", "cannot be edited safely"},
	} {
		if _, err := registered(named(c[0]), c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s from %q: %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

// Whatever the config, it is refused or a second run finds nothing to change.
func FuzzRegister(f *testing.F) {
	for _, c := range layouts {
		f.Add([]byte(c.before))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, c := range known("/home/a") {
			if c.skillOnly {
				continue
			}
			once, err := registered(c, string(text))
			if err != nil {
				continue
			}
			if twice, err := registered(c, once); err != nil || twice != once {
				t.Errorf("%s: %q, then %q, %v", c.Name, once, twice, err)
			}
		}
	})
}
