package kinds

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Set is the built-in kinds with the user's own.
type Set struct {
	kinds []*Kind
	// broken says what is wrong with each unusable kind, or under "" with the
	// whole setting.
	broken map[string]string
}

// NewSet merges the value of TMUX_REPL_KINDS over the built-in kinds. A bad entry does not affect
// the others, and is reported by Problems and Named.
func NewSet(setting string) *Set {
	s := &Set{kinds: builtIn(), broken: map[string]string{}}
	if setting = strings.TrimSpace(strings.TrimPrefix(setting, "\ufeff")); setting == "" {
		return s
	}
	var entries map[string]any
	if err := json.Unmarshal([]byte(setting), &entries); err != nil {
		s.broken[""] = fmt.Sprintf(`TMUX_REPL_KINDS is ignored (%v); give a JSON object such as {"lua": "^> "}`, err)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		name := canonical(key)
		pattern, _ := entries[key].(string)
		if name == "" || pattern == "" {
			s.broken[name] = fmt.Sprintf("TMUX_REPL_KINDS: kind %q needs a name and a regular expression in a string", key)
		} else if _, err := regexp.Compile(pattern); err != nil {
			s.broken[name] = fmt.Sprintf("TMUX_REPL_KINDS: kind %q is unusable (%v); correct its pattern", key, err)
		} else {
			s.add(name, pattern)
		}
	}
	return s
}

// add puts a user's kind first. If it has a built-in kind's name, it replaces that kind's prompt
// pattern and keeps the rest.
func (s *Set) add(name, pattern string) {
	kind := &Kind{Name: name, silent: true, unknownEditor: true}
	if at := slices.IndexFunc(s.kinds, func(k *Kind) bool { return k.Name == name && !k.generic }); at >= 0 {
		kind = s.kinds[at]
		s.kinds = slices.Delete(s.kinds, at, at+1)
	}
	kind.prompt, kind.common, kind.drawn, kind.custom = pattern, "", "", true
	s.kinds = slices.Insert(s.kinds, 0, kind)
}

// Problems says what is wrong with TMUX_REPL_KINDS.
func (s *Set) Problems() []string { return slices.Sorted(maps.Values(s.broken)) }

// Named returns the kind that a caller asks for, or nil for "".
func (s *Set) Named(name string) (*Kind, error) {
	if name = canonical(name); name == "" {
		return nil, nil
	}
	if problem, is := s.broken[name]; is {
		return nil, fmt.Errorf("%s", problem)
	}
	var names []string
	var alias *Kind
	for _, kind := range s.kinds {
		if kind.Name == name {
			return kind, nil
		} else if slices.Contains(kind.also, name) {
			alias = kind
		}
		names = append(names, kind.Name)
	}
	if alias != nil {
		return alias, nil
	}
	advice := "or add it to TMUX_REPL_KINDS"
	if problem, is := s.broken[""]; is {
		advice = "or correct the setting: " + problem
	}
	return nil, fmt.Errorf("%.40q is no kind of REPL; leave kind out, choose from %s, %s", name, strings.Join(names, ", "), advice)
}

// Fits reports whether k will do for a caller who asked for that kind, or none.
func (k *Kind) Fits(asked *Kind) bool {
	return asked == nil || asked == k || slices.Contains(k.also, asked.Name)
}

func canonical(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// patterns is bounded, since each new shell prompt makes a pattern of its own.
var patterns = sync.OnceValue(func() *lru.Cache[string, *regexp.Regexp] {
	cache, _ := lru.New[string, *regexp.Regexp](256) // fails only for a size below 1
	return cache
})

// compiled returns a pattern that is known to be valid.
func compiled(pattern string) *regexp.Regexp {
	re, cached := patterns().Get(pattern)
	if !cached {
		re = regexp.MustCompile(pattern)
		patterns().Add(pattern, re)
	}
	return re
}

// find returns the bounds of a pattern's first match. "" matches nothing.
func find(pattern, text string) []int {
	if pattern == "" {
		return nil
	}
	return compiled(pattern).FindStringIndex(text)
}

func matches(pattern, text string) bool { return find(pattern, text) != nil }

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
