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
	// set gives the table at a path these settings, and makes it if need be. remove
	// takes it out. The text has been parsed. Comments and all other settings stay.
	set(text []byte, path []string, settings []setting) ([]byte, error)
	remove(text []byte, path []string) ([]byte, error)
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

// document is a client's config file as it was read.
type document struct {
	userText
	// entry is nil if the file has none for cuemux.
	all, servers, entry map[string]any
}

func (c Client) load() (document, error) { return readUserFile(c.Config, c.parse) }

func (c Client) parse(data []byte) (read document, err error) {
	if read.userText, err = decodeText(data); err != nil {
		return document{}, err
	}
	if read.all, err = c.format.parse(read.text); err != nil {
		return document{}, err
	}
	if read.servers, err = tableAt(read.all, c.table); err != nil {
		return document{}, err
	}
	read.entry, err = tableAt(read.servers, entryName)
	return read, err
}

// lookUp returns the value at a path of keys, or nil.
func lookUp(table map[string]any, path ...string) (value any) {
	for _, key := range path {
		value = table[key]
		table, _ = value.(map[string]any)
	}
	return value
}

func tableAt(parent map[string]any, key string) (map[string]any, error) {
	table, ok := parent[key].(map[string]any)
	if !ok && parent[key] != nil {
		return nil, fmt.Errorf("%s must hold names with settings, not %v", key, parent[key])
	}
	return table, nil
}

// path returns the keys that lead to cuemux's entry, or to a table in it.
func (c Client) path(below ...string) []string { return append([]string{c.table, entryName}, below...) }

// edit gives the entry, or a table below it, these settings.
func (c Client) edit(before document, changes []setting, below ...string) error {
	return c.write(c.apply(before, changes, below...))
}

// remove takes out the entry, or a table below it.
func (c Client) remove(before document, below ...string) error {
	text, err := c.format.remove(before.text, c.path(below...))
	if err == nil {
		text, err = c.verified(before, text, withTable(before.all, c.path(below...), func(map[string]any) map[string]any { return nil }))
	}
	return c.write(text, err)
}

func (c Client) write(text []byte, err error) error {
	if err != nil {
		return fmt.Errorf("%s was left as it is: %w\n%s", c.Config, err, c.byHand())
	}
	if err := store.ReplaceUserFile(c.Config, text); err != nil {
		return fmt.Errorf("%s cannot be written: %w\n%s", c.Config, err, c.byHand())
	}
	return nil
}

func (c Client) apply(before document, changes []setting, below ...string) ([]byte, error) {
	text, err := c.format.set(before.text, c.path(below...), changes)
	if err != nil {
		return nil, err
	}
	return c.verified(before, text, withTable(before.all, c.path(below...), func(old map[string]any) map[string]any { return with(old, changes...) }))
}

// verified parses an edited text again, and returns it only if it holds exactly the wanted
// settings. So a format's editor may get an unusual layout wrong without harming the file.
func (c Client) verified(before document, text []byte, want map[string]any) ([]byte, error) {
	// Printing evens out the types that formats give to whole numbers.
	if after, err := c.parse(text); err != nil || fmt.Sprint(withoutEmptyTables(after.all)) != fmt.Sprint(withoutEmptyTables(want)) {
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

// withTable returns a copy of a config in which the table at a path is changed.
func withTable(all map[string]any, path []string, change func(map[string]any) map[string]any) map[string]any {
	if len(path) == 0 {
		return change(all)
	}
	inner, _ := all[path[0]].(map[string]any)
	return with(all, setting{path[0], withTable(inner, path[1:], change)})
}

func withoutEmptyTables(table map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range table {
		if inner, isTable := value.(map[string]any); !isTable {
			kept[key] = value
		} else if inner = withoutEmptyTables(inner); len(inner) > 0 {
			kept[key] = inner
		}
	}
	return kept
}
