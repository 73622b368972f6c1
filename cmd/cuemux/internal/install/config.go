package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cuemux/store"
)

// format is a config file's syntax. Texts are UTF-8, and their lines end in "\n".
type format interface {
	// parse reads a whole config. An empty text is an empty config.
	parse(text []byte) (map[string]any, error)
	// set gives the entry in a table these settings, and makes both if need be.
	// The text has been parsed. Comments and all other settings stay.
	set(text []byte, table string, settings []setting) ([]byte, error)
}

// userText is a person's file, as UTF-8 with lines that end in "\n".
type userText struct {
	text []byte
	crlf bool
}

func decodeText(data []byte) (userText, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return userText{bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), bytes.Contains(data, []byte("\r\n"))}, err
}

// encode gives an edited text the line ends that the file had.
func (u userText) encode(edited []byte) []byte {
	if u.crlf {
		return bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	return edited
}

// readUserFile parses a file. A missing one is empty.
func readUserFile[T any](path string, parse func([]byte) (T, error)) (parsed T, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return parsed, fmt.Errorf("%w; make it readable, and try again", err)
	}
	if parsed, err = parse(data); err != nil {
		return parsed, fmt.Errorf("%s cannot be read, and was left as it is: %w\nFix it, and try again", path, err)
	}
	return parsed, nil
}

// config is a client's config file as it was read.
type config struct {
	userText
	// entry is nil if the file has none for cuemux.
	all, servers, entry map[string]any
}

func (c Client) load() (config, error) { return readUserFile(c.Config, c.parse) }

func (c Client) parse(data []byte) (read config, err error) {
	if read.userText, err = decodeText(data); err != nil {
		return config{}, err
	}
	if read.all, err = c.format.parse(read.text); err != nil {
		return config{}, err
	}
	if read.servers, err = tableAt(read.all, c.table); err != nil {
		return config{}, err
	}
	read.entry, err = tableAt(read.servers, entryName)
	return read, err
}

func tableAt(parent map[string]any, key string) (map[string]any, error) {
	table, ok := parent[key].(map[string]any)
	if !ok && parent[key] != nil {
		return nil, fmt.Errorf("%s must hold names with settings, not %v", key, parent[key])
	}
	return table, nil
}

func (c Client) edit(before config, changes []setting) error {
	text, err := c.apply(before, changes)
	if err != nil {
		return fmt.Errorf("%s was left as it is: %w\n%s", c.Config, err, c.byHand())
	}
	if err := store.ReplaceUserFile(c.Config, text); err != nil {
		return fmt.Errorf("%s cannot be written: %w\n%s", c.Config, err, c.byHand())
	}
	return nil
}

// apply returns the changed text, once it has read that back and found exactly
// the old config with the changes. So an editor need not know every layout.
func (c Client) apply(before config, changes []setting) ([]byte, error) {
	text, err := c.format.set(before.text, c.table, changes)
	if err != nil {
		return nil, err
	}
	entry := with(before.entry, changes...)
	want := with(before.all, setting{c.table, with(before.servers, setting{entryName, entry})})
	// Printing evens out the types that formats give to whole numbers.
	if after, err := c.parse(text); err != nil || fmt.Sprint(after.all) != fmt.Sprint(want) {
		return nil, fmt.Errorf("its %s are laid out in a way that cannot be edited safely", c.table)
	}
	return before.encode(text), nil
}

func with(table map[string]any, settings ...setting) map[string]any {
	changed := map[string]any{}
	maps.Copy(changed, table)
	for _, s := range settings {
		changed[s.key] = s.value
	}
	return changed
}
