package mcpserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"cuemux/orchestrator/config"
)

// parameter is one argument of a tool, read from the tags of a struct field:
//
//	Wait time.Duration `arg:"wait" default:"2" help:"Seconds to wait"`
//	Pane string        `arg:"pane,required" enum:"a,b" min:"1"`
//
// A field is a string, bool, int, time.Duration (seconds) or []string, or a
// pointer to one where absence matters. Embedded structs add their fields.
// The tag listed:"hosts" or listed:"sandbox" hides the argument from tools/list unless
// that feature is set up (see listing). Calls always accept it.
type parameter struct {
	name     string
	required bool
	index    []int
	kind     reflect.Type // without the pointer
	tag      reflect.StructTag
}

var durationType = reflect.TypeFor[time.Duration]()

func parametersOf(args reflect.Type) []parameter {
	if known, ok := knownParameters.Load(args); ok {
		return known.([]parameter)
	}
	var parameters []parameter
	for _, field := range reflect.VisibleFields(args) {
		name, required := strings.CutSuffix(field.Tag.Get("arg"), ",required")
		if name == "" {
			continue
		}
		kind := field.Type
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		parameters = append(parameters, parameter{name, required, field.Index, kind, field.Tag})
	}
	knownParameters.Store(args, parameters)
	return parameters
}

// knownParameters holds the results of parametersOf, by type.
var knownParameters sync.Map

// schema is flat and has one type, since some clients reject anything richer.
func (p parameter) schema(text *strings.Replacer) map[string]any {
	schema := map[string]any{"type": "string"}
	switch p.kind.Kind() {
	case reflect.Bool:
		schema["type"] = "boolean"
	case reflect.Int:
		schema["type"] = "integer"
	case reflect.Int64:
		schema["type"] = "number"
	case reflect.Slice:
		schema["type"], schema["items"] = "array", map[string]string{"type": "string"}
	}
	if help := p.tag.Get("help"); help != "" {
		schema["description"] = text.Replace(help)
	}
	if enum := p.tag.Get("enum"); enum != "" {
		schema["enum"] = strings.Split(enum, ",")
	}
	if value, has := p.tag.Lookup("default"); has && p.kind.Kind() == reflect.String {
		schema["default"] = value
	} else if has {
		schema["default"] = json.RawMessage(value)
	}
	return schema
}

// bind fills the struct that args points to.
func bind(args any, given map[string]any) error {
	target := reflect.ValueOf(args).Elem()
	for _, p := range parametersOf(target.Type()) {
		value := given[p.name]
		if fallback, has := p.tag.Lookup("default"); value == nil && has {
			value = fallback
		}
		if value == nil {
			if p.required {
				return fmt.Errorf("%s is missing; call again with it", p.name)
			}
			continue
		}
		read, err := p.read(value)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		field := target.FieldByIndex(p.index)
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(p.kind))
			field = field.Elem()
		}
		field.Set(reflect.ValueOf(read).Convert(p.kind))
	}
	return nil
}

// read coerces a JSON value: models send "7" for 7, 0 for "0", "true" for true.
func (p parameter) read(value any) (any, error) {
	if p.kind.Kind() == reflect.Slice {
		return readList(value)
	}
	text, err := scalarText(value)
	if err != nil {
		return nil, err
	}
	word := strings.ToLower(strings.TrimSpace(text))
	switch enum := p.tag.Get("enum"); {
	case p.kind == durationType:
		return config.ParseSeconds(word)
	case p.kind.Kind() == reflect.Int:
		return p.readInt(word)
	case p.kind.Kind() == reflect.Bool:
		truth, err := strconv.ParseBool(word)
		if err != nil {
			return nil, fmt.Errorf("%.40q is neither true nor false", text)
		}
		return truth, nil
	case enum == "":
		return text, nil
	case slices.Contains(strings.Split(enum, ","), word):
		return word, nil
	default:
		return nil, fmt.Errorf("%.40q is not one of %s", text, strings.ReplaceAll(enum, ",", ", "))
	}
}

func (p parameter) readInt(word string) (int, error) {
	number, err := strconv.ParseFloat(word, 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return 0, fmt.Errorf("%.40q is not a whole number", word)
	}
	if least, err := strconv.Atoi(p.tag.Get("min")); err == nil && int(number) < least {
		return 0, fmt.Errorf("%s is too small; give %d or more", word, least)
	}
	return int(number), nil
}

func scalarText(value any) (string, error) {
	switch value := value.(type) {
	case string:
		return value, nil
	case bool:
		return strconv.FormatBool(value), nil
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case json.Number:
		return value.String(), nil
	}
	return "", errors.New("give one value, not a list or an object")
}

// readList reads a list of strings. It also takes a single value, a list written as JSON
// text, and an object, whose members become NAME=value. Some models fill in every
// argument, so an empty text is an empty list.
func readList(value any) ([]string, error) {
	if text, ok := value.(string); ok && (text == "[]" || strings.HasPrefix(text, `["`)) {
		_ = json.Unmarshal([]byte(text), &value) // left as text if it is no JSON
	}
	var list []string
	add := func(prefix string, item any) error {
		text, err := scalarText(item)
		if err != nil {
			return errors.New("give a list of strings")
		}
		list = append(list, prefix+text)
		return nil
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := add("", item); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if err := add(name+"=", value[name]); err != nil {
				return nil, err
			}
		}
	default:
		if value != "" {
			err := add("", value)
			return list, err
		}
	}
	return list, nil
}
