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

func (jsonFormat) set(text []byte, table string, settings []setting) ([]byte, error) {
	tree, err := jsonTree(text)
	if err != nil {
		return nil, err
	}
	root := tree.Value.(*hujson.Object)
	step := "  "
	if len(root.Members) > 0 {
		step = indentOf(root.Members[0], step)
	}
	entry := jsonObject(jsonObject(root, table, "", step), entryName, step, step)
	for _, s := range settings {
		table, isTable := s.value.(map[string]any)
		if !isTable {
			jsonMember(entry, s.key, step+step, step).Value = hujson.Literal(literal(s.value))
			continue
		}
		object := jsonObject(entry, s.key, step+step, step)
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if member := jsonMember(object, name, step+step+step, step); member.Value == nil {
				member.Value = hujson.Literal(literal(table[name]))
			}
		}
	}
	return tree.Pack(), nil
}

func jsonObject(parent *hujson.Object, name, indent, step string) *hujson.Object {
	member := jsonMember(parent, name, indent, step)
	if _, ok := member.Value.(*hujson.Object); !ok {
		member.Value = &hujson.Object{}
	}
	return member.Value.(*hujson.Object)
}

// jsonMember returns the value of a member, which is added last if it is new.
// The object's own line begins with indent.
func jsonMember(object *hujson.Object, name, indent, step string) *hujson.Value {
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return &object.Members[i].Value
		}
	}
	// Comments before the closing brace stay with the member that they follow.
	comments := string(bytes.TrimRight(object.AfterExtra, " \t\n"))
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(comments + "\n" + indent + step), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
	})
	object.AfterExtra = hujson.Extra("\n" + indent)
	return &object.Members[len(object.Members)-1].Value
}

func indentOf(member hujson.ObjectMember, fallback string) string {
	before := string(member.Name.BeforeExtra)
	at := strings.LastIndexByte(before, '\n')
	if indent := before[at+1:]; at >= 0 && strings.TrimSpace(indent) == "" {
		return indent
	}
	return fallback
}

// literal spells a setting's value, in JSON and TOML alike.
func literal(value any) string {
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
