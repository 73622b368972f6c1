package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON, with the comments and trailing commas that editors allow.
type jsonFormat struct{}

func jsonTree(text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	} else if text[len(text)-1] != '\n' {
		text = append(slices.Clip(text), '\n') // or a last comment would not end
	}
	tree, err := hujson.Parse(text)
	if err != nil {
		return tree, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if tree.Value.Kind() != '{' {
		return tree, errors.New("it must be a JSON object")
	}
	return tree, nil
}

func (jsonFormat) parse(text []byte) (all map[string]any, err error) {
	tree, err := jsonTree(slices.Clone(text)) // Standardize writes over the comments
	if err != nil {
		return nil, err
	}
	tree.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(tree.Pack()))
	decoder.UseNumber()
	err = decoder.Decode(&all)
	return all, err
}

func (jsonFormat) set(text []byte, path []string, settings []setting) ([]byte, error) {
	document, err := newJSONDocument(text)
	if err != nil {
		return nil, err
	}
	for _, s := range settings {
		wanted, isTable := s.value.(map[string]any)
		if !isTable {
			document.set(s.value, slices.Concat(path, []string{s.key})...)
		}
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if document.find(slices.Concat(path, []string{s.key, name})...) == nil {
				document.set(wanted[name], slices.Concat(path, []string{s.key, name})...)
			}
		}
	}
	return document.Pack(), nil
}

func (jsonFormat) remove(text []byte, path []string) ([]byte, error) {
	document, err := newJSONDocument(text)
	if err != nil {
		return nil, err
	}
	document.remove(path...)
	return document.Pack(), nil
}

// literal spells a setting's value, in JSON and TOML alike.
func literal(value any) string {
	if c, ok := value.(commented); ok {
		return literal(c.value) + " # " + c.comment
	}
	if items, ok := value.([]any); ok {
		words := make([]string, len(items))
		for i, item := range items {
			words[i] = literal(item)
		}
		return "[" + strings.Join(words, ", ") + "]"
	}
	text, _ := json.Marshal(value)
	return string(text)
}
