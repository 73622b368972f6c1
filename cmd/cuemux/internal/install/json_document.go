package install

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonDocument edits a JSON object, and keeps its comments and layout.
type jsonDocument struct {
	hujson.Value
	// step is one level of its indentation.
	step string
}

func newJSONDocument(text []byte) (*jsonDocument, error) {
	tree, err := jsonTree(text)
	if err != nil {
		return nil, err
	}
	d := &jsonDocument{Value: tree, step: "  "}
	if members := tree.Value.(*hujson.Object).Members; len(members) > 0 {
		before := string(members[0].Name.BeforeExtra)
		at := strings.LastIndexByte(before, '\n')
		if indent := before[at+1:]; at >= 0 && strings.TrimSpace(indent) == "" {
			d.step = indent
		}
	}
	return d, nil
}

// memberIndex returns the index of the member with that name, or -1. Among duplicates the last one counts.
func memberIndex(object *hujson.Object, name string) int {
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

// jsonAt returns the value at a path of member names, or nil.
func jsonAt(value *hujson.Value, path ...string) *hujson.Value {
	for _, name := range path {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject || memberIndex(object, name) < 0 {
			return nil
		}
		value = &object.Members[memberIndex(object, name)].Value
	}
	return value
}

// jsonString returns "" for a value that is missing or no string.
func jsonString(value *hujson.Value) string {
	if value == nil || value.Value.Kind() != '"' {
		return ""
	}
	return value.Value.(hujson.Literal).String()
}

// jsonElements returns nil for a value that is missing or no array.
func jsonElements(value *hujson.Value) []hujson.Value {
	if value == nil || value.Value.Kind() != '[' {
		return nil
	}
	return value.Value.(*hujson.Array).Elements
}

func (d *jsonDocument) find(path ...string) *hujson.Value { return jsonAt(&d.Value, path...) }

// place returns the value at a path. What is missing on the way is added, as the last member.
func (d *jsonDocument) place(path ...string) *hujson.Value {
	value := &d.Value
	for depth, name := range path {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject {
			object = &hujson.Object{}
			value.Value = object
		}
		if memberIndex(object, name) < 0 {
			object.Members = append(object.Members, hujson.ObjectMember{
				Name:  hujson.Value{BeforeExtra: d.openLine(&object.AfterExtra, depth), Value: hujson.String(name)},
				Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
			})
		}
		value = &object.Members[memberIndex(object, name)].Value
	}
	return value
}

// openLine makes a new line before the closing bracket of a value at that depth, and
// returns what precedes an item on it. Comments stay with the item that they follow.
func (d *jsonDocument) openLine(beforeBracket *hujson.Extra, depth int) hujson.Extra {
	comments, indent := string(bytes.TrimRight(*beforeBracket, " \t\n")), strings.Repeat(d.step, depth)
	*beforeBracket = hujson.Extra("\n" + indent)
	return hujson.Extra(comments + "\n" + indent + d.step)
}

func (d *jsonDocument) set(value any, path ...string) {
	d.place(path...).Value = hujson.Literal(literal(value))
}

// add appends an item to the array at a path.
func (d *jsonDocument) add(item any, path ...string) {
	value := d.place(path...)
	array, isArray := value.Value.(*hujson.Array)
	if !isArray {
		array = &hujson.Array{}
		value.Value = array
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.step, len(path)+1), d.step)
	_ = encoder.Encode(item) // a struct of ours always encodes, and its JSON always parses
	element, _ := hujson.Parse(bytes.TrimSpace(text.Bytes()))
	element.BeforeExtra = d.openLine(&array.AfterExtra, len(path))
	array.Elements = append(array.Elements, element)
}

// remove takes out the member at a path, and then each object that this leaves empty.
func (d *jsonDocument) remove(path ...string) {
	for ; len(path) > 0 && d.find(path...) != nil; path = path[:len(path)-1] {
		object := d.find(path[:len(path)-1]...).Value.(*hujson.Object)
		at := memberIndex(object, path[len(path)-1])
		gone, following := object.Members[at], &object.AfterExtra
		if object.Members = slices.Delete(object.Members, at, at+1); at < len(object.Members) {
			following = &object.Members[at].Name.BeforeExtra
		} else if at > 0 {
			passOnComma(&object.Members[at-1].Value, gone.Value, &gone.Name.BeforeExtra)
		}
		keepComments(gone.Name.BeforeExtra, following)
		if len(object.Members) > 0 || hasComments(object.AfterExtra) {
			return
		}
		object.AfterExtra = nil
	}
}

// removeElements takes elements out of an array, and reports whether that has emptied it.
func removeElements(value *hujson.Value, unwanted func(*hujson.Value) bool) (emptied bool) {
	for at, gone := range slices.Backward(jsonElements(value)) {
		if !unwanted(&gone) {
			continue
		}
		array := value.Value.(*hujson.Array)
		following := &array.AfterExtra
		if array.Elements = slices.Delete(array.Elements, at, at+1); at < len(array.Elements) {
			following = &array.Elements[at].BeforeExtra
		} else if at > 0 {
			passOnComma(&array.Elements[at-1], gone, &gone.BeforeExtra)
		}
		keepComments(gone.BeforeExtra, following)
		emptied = len(array.Elements) == 0 && !hasComments(array.AfterExtra)
	}
	return emptied
}

// passOnComma gives the new last item a trailing comma only if the removed one had it.
// hujson writes one after a last item that has any AfterExtra.
func passOnComma(last *hujson.Value, gone hujson.Value, beforeGone *hujson.Extra) {
	*beforeGone, last.AfterExtra = slices.Concat(last.AfterExtra, *beforeGone), nil
	if gone.AfterExtra != nil {
		last.AfterExtra = hujson.Extra{}
	}
}

func hasComments(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) > 0 }

// keepComments moves the comments from before a removed item to what follows it.
func keepComments(from hujson.Extra, following *hujson.Extra) {
	if !hasComments(from) {
		return
	}
	if bytes.HasPrefix(*following, []byte("\n")) {
		from = bytes.TrimRight(from, " \t\n")
	}
	*following = slices.Concat(from, *following)
}
