package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlFormat edits an entry that has a [table] of its own, as Codex writes it.
// No library for TOML keeps comments, so it edits the text and asks the parser
// where each statement ends.
type tomlFormat struct{}

func (tomlFormat) parse(text []byte) (all map[string]any, err error) {
	err = toml.Unmarshal(text, &all)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(located.Error(), "toml: "))
	}
	return all, err
}

// statement is a header, a key with its value, a comment or a blank line.
type statement struct {
	text   string
	parsed map[string]any
}

func (s statement) isHeader() bool { return strings.HasPrefix(strings.TrimSpace(s.text), "[") }

func (f tomlFormat) set(text []byte, path []string, settings []setting) ([]byte, error) {
	all := f.statements(string(text))
	header := "[" + strings.Join(path, ".") + "]\n"
	want, _ := f.parse([]byte(header))
	start := slices.IndexFunc(all, func(s statement) bool { return s.isHeader() && fmt.Sprint(s.parsed) == fmt.Sprint(want) })
	if start < 0 {
		if len(all) > 0 {
			header = "\n" + header
		}
		start, all = len(all), append(all, statement{text: header})
	}
	last := start
	for i := start + 1; i < len(all) && !all[i].isHeader(); i++ {
		if len(all[i].parsed) > 0 {
			last = i
		}
	}
	var added string
	for _, s := range settings {
		line := s.key + " = " + literal(s.value)
		if at := slices.IndexFunc(all[start+1:last+1], func(old statement) bool { return old.parsed[s.key] != nil }); at >= 0 {
			old := &all[start+1+at]
			old.text = line + f.afterValue(old.text)
		} else {
			added += line + "\n"
		}
	}
	all[last].text += added
	return joined(all), nil
}

// remove keeps the comments after a table's last setting, since they belong to the next table.
func (f tomlFormat) remove(text []byte, path []string) ([]byte, error) {
	var kept, between []statement
	inside := false
	for _, s := range f.statements(string(text)) {
		if len(s.parsed) == 0 {
			between = append(between, s)
			continue
		}
		if s.isHeader() {
			inside = lookUp(s.parsed, path...) != nil
		}
		if !inside {
			kept = append(append(kept, between...), s)
		} else if s.isHeader() {
			if last := len(between) - 1; last >= 0 && between[last].text == "\n" {
				between = between[:last]
			}
			kept = append(kept, between...)
		}
		between = nil
	}
	return joined(append(kept, between...)), nil
}

func joined(all []statement) (text []byte) {
	for _, s := range all {
		text = append(text, s.text...)
	}
	return text
}

// statements cuts a text that parses. A statement is the fewest lines that
// parse by themselves.
func (f tomlFormat) statements(text string) []statement {
	var all []statement
	var pending string
	for line := range strings.Lines(text) {
		pending += strings.TrimSuffix(line, "\n") + "\n"
		if parsed, err := f.parse([]byte(pending)); err == nil {
			all, pending = append(all, statement{pending, parsed}), ""
		}
	}
	return all
}

// afterValue returns what follows a string or list: spaces, a comment, "\n".
func (f tomlFormat) afterValue(keyValue string) string {
	whole, _ := f.parse([]byte(keyValue))
	for end := range len(keyValue) {
		if part, err := f.parse([]byte(keyValue[:end])); err == nil && fmt.Sprint(part) == fmt.Sprint(whole) {
			return keyValue[end:]
		}
	}
	return "\n"
}
