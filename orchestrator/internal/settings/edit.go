package settings

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"cuemux/store"
)

// AddHost appends a host to the settings file, which it creates if need be.
func AddHost(path, name string, host Host) error {
	return editHosts(path, func(text []byte, hosts map[string]Host) ([]byte, error) {
		if _, exists := hosts[name]; exists {
			return nil, fmt.Errorf("host %s exists already; remove it first, or edit %s", name, path)
		}
		table, err := hostTable(name, host)
		if err != nil {
			return nil, err
		}
		hosts[name] = host
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			table = "\n" + table
		}
		if len(text) > 0 && !bytes.HasSuffix(bytes.ReplaceAll(text, []byte("\r"), nil), []byte("\n\n")) {
			table = "\n" + table
		}
		if bytes.Contains(text, []byte("\r\n")) {
			table = strings.ReplaceAll(table, "\n", "\r\n")
		}
		return append(text, table...), nil
	})
}

// hostTable returns a host's table, if that is free of mistakes.
func hostTable(name string, host Host) (string, error) {
	keys, err := toml.Marshal(struct {
		SSH     string   `toml:"ssh,omitempty"`
		Command []string `toml:"command,omitempty"`
		Dir     string   `toml:"dir,omitempty"`
	}(host))
	if err != nil {
		return "", err
	}
	if !hostName().MatchString(name) {
		return "", fmt.Errorf("%.80q cannot be a host's name, which has only letters, digits, dots, dashes and underscores", name)
	}
	if strings.Contains(name, ".") {
		name = `"` + name + `"`
	}
	table := "[hosts." + name + "]\n" + string(keys)
	_, err = Parse("the new entry", []byte(table))
	return table, err
}

// RemoveHost takes a host out of the settings file. Lines of comments stay.
func RemoveHost(path, name string) error {
	return editHosts(path, func(text []byte, hosts map[string]Host) ([]byte, error) {
		if _, exists := hosts[name]; !exists {
			return nil, fmt.Errorf("there is no host %.80q in %s", name, path)
		}
		delete(hosts, name)
		return withoutKey(text, "hosts", name), nil
	})
}

// editHosts edits the file as text, since no TOML library keeps comments. It saves the result only
// if that parses to the hosts that edit leaves in the map, with all other settings unchanged.
func editHosts(path string, edit func(text []byte, hosts map[string]Host) ([]byte, error)) error {
	text, err := read(path)
	if err != nil {
		return err
	}
	want, err := Parse(path, text)
	if err != nil {
		return fmt.Errorf("correct the file first: %w", err)
	}
	if want.Hosts == nil {
		want.Hosts = map[string]Host{}
	}
	if text, err = edit(text, want.Hosts); err != nil {
		return err
	}
	got, err := Parse(path, text)
	sameHosts := maps.EqualFunc(got.Hosts, want.Hosts, func(a, b Host) bool { return reflect.DeepEqual(a, b) })
	got.Hosts = want.Hosts
	if err != nil || !sameHosts || !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s has its hosts in a form that cuemux cannot edit, such as an inline table; change it by hand", path)
	}
	return store.ReplaceUserFile(path, text)
}

// withoutKey drops the headings and values at or below a key, with their lines.
func withoutKey(text []byte, key ...string) []byte {
	var edited []byte
	var heading []string
	copied, dropping := 0, false
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		offset, path := int(expression.Raw.Offset), []string(nil)
		if expression.Kind != unstable.Comment {
			if expression.Kind == unstable.KeyValue {
				path = slices.Clone(heading)
			}
			for parts := expression.Key(); parts.Next(); {
				offset, path = int(parts.Node().Raw.Offset), append(path, string(parts.Node().Data))
			}
			if expression.Kind != unstable.KeyValue {
				heading = path
			}
		}
		start := bytes.LastIndexByte(text[:offset], '\n') + 1
		if !dropping {
			edited = append(edited, text[copied:start]...)
		}
		copied, dropping = start, len(path) >= len(key) && slices.Equal(path[:len(key)], key)
	}
	if dropping {
		return edited
	}
	return append(edited, text[copied:]...)
}
