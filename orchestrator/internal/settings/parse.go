package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"cuemux/orchestrator/internal/rules"
	"cuemux/prompts/lazy"
)

var hostName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// Parse reads the text of a settings file. The path is only for messages.
func Parse(path string, text []byte) (File, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = syntax.Position()
		}
		return defaults(path), fmt.Errorf("%s: line %d: %s", path, line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	doc := &document{lines: keyLines(text)}
	file := defaults(path)
	top := &table{doc: doc, values: values}
	if version, found := top.take("version"); found && version != int64(1) {
		top.mistake("version", fmt.Sprintf("this cuemux reads version = 1, not %#v", version))
	} else {
		readTables(top, &file)
	}
	if len(doc.mistakes) > 0 {
		return defaults(path), fmt.Errorf("%s: %s", path, doc.report())
	}
	return file, nil
}

func readTables(top *table, file *File) {
	top.table("rules", func(t *table) {
		readRules(t, "deny", &file.Rules.Deny)
		readRules(t, "ask", &file.Rules.Ask)
	})
	top.table("sandbox", func(t *table) { readSandbox(t, &file.Sandbox) })
	top.table("hosts", func(hosts *table) {
		file.Hosts = map[string]Host{}
		for _, name := range slices.Sorted(maps.Keys(hosts.values)) {
			if !hostName().MatchString(name) {
				hosts.mistake(name, "a host's name has only letters, digits, dots, dashes and underscores")
			}
			hosts.table(name, func(t *table) { file.Hosts[name] = readHost(t) })
		}
	})
	top.table("notify", func(t *table) {
		t.list("command", &file.Notify.Command)
		t.flag("desktop", &file.Notify.Desktop)
		t.flag("tmux", &file.Notify.Tmux)
	})
	top.table("environment", func(t *table) { t.flag("login", &file.Environment.Login) })
	top.table("undo", func(t *table) { readUndo(t, &file.Undo) })
	top.table("secrets", func(t *table) {
		t.flag("mask", &file.Secrets.Mask)
		t.list("show", &file.Secrets.Show)
	})
	top.refuseUnknownKeys()
}

func readRules(t *table, key string, into *[]string) {
	t.list(key, into)
	for i, rule := range *into {
		if err := rules.CheckOwn(rule); err != nil && strings.TrimSpace(rule) != "" { // list has reported an empty one
			t.mistakeInItem(key, i, fmt.Sprintf("%.80q can never match: %v", rule, err))
		}
	}
}

func readSandbox(t *table, sandbox *Sandbox) {
	if _, isSet := t.values["mode"]; isSet {
		mode := string(SandboxOff)
		t.text("mode", &mode)
		var err error
		if sandbox.Mode, err = ParseSandboxMode(mode); err != nil {
			t.mistake("mode", err.Error())
		}
	}
	t.list("write", &sandbox.Write)
	t.list("hide", &sandbox.Hide)
	if _, isSet := t.values["network"]; isSet {
		sandbox.Network = new(true)
		t.flag("network", sandbox.Network)
	}
}

func readHost(t *table) (host Host) {
	mistakes := len(t.doc.mistakes)
	t.text("ssh", &host.SSH)
	t.list("command", &host.Command)
	t.text("dir", &host.Dir)
	hasSSH, hasCommand := host.SSH != "", len(host.Command) > 0
	switch {
	case len(t.doc.mistakes) > mistakes:
	case hasSSH == hasCommand:
		t.doc.add(t.path, `give either ssh = "destination" or command = ["program", "argument"]`)
	case strings.HasPrefix(host.SSH, "-") || strings.ContainsAny(host.SSH, " \t\n"):
		t.mistake("ssh", "give only the destination; options belong in ~/.ssh/config")
	}
	return host
}
