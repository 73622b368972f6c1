package prompts

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// modifiers is a set of held keys, with the bits that xterm reports.
type modifiers int

const (
	shiftHeld modifiers = 1 << iota
	metaHeld
	controlHeld
)

// Key returns the bytes that an xterm sends for a key named as tmux names it:
// C-c, M-x, S-Up, Escape, F5, or one character. appCursor says that the
// program has switched to application cursor keys.
func Key(name string, appCursor bool) (string, error) {
	base, held := splitModifiers(name)
	if sequence, ok := functionKey(strings.ToLower(base), held, appCursor); ok {
		return sequence, nil
	}
	sequence, ok := characterKey(base, held)
	if !ok {
		return "", fmt.Errorf("unknown key %.40q: use one character, Enter, Tab, BTab, Escape, Space, BSpace, Up, Down, Left, Right, "+
			"Home, End, PageUp, PageDown, Insert, Delete or F1 to F12, after C-, M- or S- if held (C-c); text belongs in input", name)
	}
	if held&metaHeld != 0 {
		sequence = "\x1b" + sequence
	}
	return sequence, nil
}

// splitModifiers also takes the spellings that models often write: Ctrl+C, ^C.
func splitModifiers(name string) (base string, held modifiers) {
	if len(name) == 2 && name[0] == '^' {
		return name[1:], controlHeld
	}
	for {
		end := strings.IndexAny(name, "-+")
		if end < 0 || end == len(name)-1 {
			return name, held
		}
		switch strings.ToLower(name[:end]) {
		case "c", "ctrl", "control":
			held |= controlHeld
		case "m", "alt", "meta":
			held |= metaHeld
		case "s", "shift":
			held |= shiftHeld
		default:
			return name, held
		}
		name = name[end+1:]
	}
}

// functionKey encodes the keys that send an escape sequence.
func functionKey(name string, held modifiers, appCursor bool) (string, bool) {
	key, ok := map[string]string{
		"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F",
		"f1": "P", "f2": "Q", "f3": "R", "f4": "S",
		"ic": "2~", "insert": "2~", "dc": "3~", "delete": "3~",
		"ppage": "5~", "pageup": "5~", "pgup": "5~", "npage": "6~", "pagedown": "6~", "pgdn": "6~",
		"f5": "15~", "f6": "17~", "f7": "18~", "f8": "19~", "f9": "20~", "f10": "21~", "f11": "23~", "f12": "24~",
	}[name]
	number, numbered := strings.CutSuffix(key, "~")
	switch {
	case name == "btab", name == "tab" && held == shiftHeld:
		return "\x1b[Z", true
	case !ok:
		return "", false
	case held != 0 && numbered:
		return fmt.Sprintf("\x1b[%s;%d~", number, held+1), true
	case held != 0:
		return fmt.Sprintf("\x1b[1;%d%s", held+1, key), true
	case !numbered && (appCursor || name[0] == 'f'):
		return "\x1bO" + key, true
	default:
		return "\x1b[" + key, true
	}
}

// characterKey encodes the keys that send one character.
func characterKey(name string, held modifiers) (string, bool) {
	r, named := map[string]rune{
		"enter": '\r', "return": '\r', "tab": '\t', "escape": 0x1b, "esc": 0x1b, "space": ' ', "bspace": 0x7f, "backspace": 0x7f,
	}[strings.ToLower(name)]
	if !named {
		if utf8.RuneCountInString(name) != 1 || !utf8.ValidString(name) {
			return "", false
		}
		r, _ = utf8.DecodeRuneInString(name)
	}
	if held&shiftHeld != 0 {
		r = unicode.ToUpper(r)
	}
	switch {
	case held&controlHeld == 0, r < ' ':
	case r == ' ', r >= '@' && r <= '_', r >= 'a' && r <= 'z':
		r &= 0x1f
	case r == '/', r == '-':
		r = 0x1f
	case r == '?':
		r = 0x7f
	case r == 0x7f:
		r = '\b'
	default:
		return "", false
	}
	return string(r), true
}
