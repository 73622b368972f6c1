package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// document collects the mistakes in a file. Decoding into a struct would stop
// at the first one, and describe it in Go's terms.
type document struct {
	lines    lineIndex
	mistakes []mistake
}

type mistake struct {
	line int
	text string
}

func (d *document) add(path []string, text string) {
	d.mistakes = append(d.mistakes, mistake{d.lines.find(path), fmt.Sprintf("%.80s: %s", strings.Join(path, "."), text)})
}

// report lists the first mistakes, in the file's order.
func (d *document) report() string {
	const most = 20
	slices.SortStableFunc(d.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	var parts []string
	for _, m := range d.mistakes[:min(most, len(d.mistakes))] {
		parts = append(parts, fmt.Sprintf("line %d: %s", m.line, m.text))
	}
	if more := len(d.mistakes) - most; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, "; ")
}

// table reads the keys of one TOML table. An absent key leaves its default.
type table struct {
	doc    *document
	path   []string
	values map[string]any
	// known lists the keys that were asked for.
	known []string
}

func (t *table) pathOf(key string) []string { return append(slices.Clone(t.path), key) }

func (t *table) mistake(key, text string) { t.doc.add(t.pathOf(key), text) }

// mistakeInItem gives the line of a list's item, which may not be the key's.
func (t *table) mistakeInItem(key string, item int, text string) {
	t.mistake(key, text)
	t.doc.mistakes[len(t.doc.mistakes)-1].line = t.doc.lines.find(append(t.pathOf(key), strconv.Itoa(item)))
}

func (t *table) take(key string) (value any, found bool) {
	t.known = append(t.known, key)
	value, found = t.values[key]
	return value, found
}

func typed[T any](t *table, key string, into *T, expected string) {
	value, found := t.take(key)
	if right, ok := value.(T); ok {
		*into = right
	} else if found {
		t.mistake(key, "give "+expected)
	}
}

func (t *table) text(key string, into *string) { typed(t, key, into, "text in quotes") }

func (t *table) flag(key string, into *bool) { typed(t, key, into, "true or false, without quotes") }

func (t *table) list(key string, into *[]string) {
	var items []any
	typed(t, key, &items, `a list, such as ["one", "two"]`)
	for i, item := range items {
		text, _ := item.(string)
		if strings.TrimSpace(text) == "" {
			t.mistake(key, fmt.Sprintf("item %d must be text in quotes, and not empty", i+1))
		}
		*into = append(*into, text)
	}
}

func (t *table) table(key string, read func(*table)) {
	inner := &table{doc: t.doc, path: t.pathOf(key)}
	typed(t, key, &inner.values, fmt.Sprintf("a table, under the heading [%.80s]", strings.Join(inner.path, ".")))
	if inner.values != nil {
		read(inner)
		inner.refuseUnknownKeys()
	}
}

func (t *table) refuseUnknownKeys() {
	unknown := maps.Clone(t.values)
	for _, key := range t.known {
		delete(unknown, key)
	}
	for _, key := range slices.Sorted(maps.Keys(unknown)) {
		t.mistake(key, "unknown key (known here: "+strings.Join(t.known, ", ")+")")
	}
}
