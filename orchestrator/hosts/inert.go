package hosts

import (
	"reflect"
	"strings"
	"unicode"

	"cuemux/prompts"
)

// Inert removes the control characters from a host's text, except tabs and newlines.
func Inert(text string) string {
	return strings.Map(func(r rune) rune {
		if IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// IsControl reports whether [Inert] removes a character.
func IsControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// toOneLines makes every string in a value one short printable line. It goes by
// reflection so that no field that is added later can reach a terminal unchecked.
func toOneLines(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() {
			v.SetString(prompts.Printable(v.String(), 400))
		}
	case reflect.Pointer:
		toOneLines(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			toOneLines(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			toOneLines(v.Field(i))
		}
	}
}
