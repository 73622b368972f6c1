package environ

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Policy says which variables a client's commands get. A nil one gives them all.
type Policy struct {
	// A name must match one pattern of Inherit and one of Only, unless that list is nil. It must
	// match none of Exclude. The patterns are in upper case.
	Inherit, Exclude, Only []string
	// Set is added after Inherit and Exclude, and before Only.
	Set map[string]string
}

// withholds reports whether commands must not get a variable from the person's shell.
func (p *Policy) withholds(name string) bool {
	return p.Inherit != nil && !fitsAny(p.Inherit, name) || fitsAny(p.Exclude, name) || p.Only != nil && !fitsAny(p.Only, name)
}

// Apply returns the NAME=value entries that a command gets, out of those that it would inherit.
func (p *Policy) Apply(env []string) []string {
	if p == nil {
		return env
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name := NameOf(entry)
		_, isReplaced := p.Set[name]
		return isReplaced || p.withholds(name)
	})
	for _, name := range slices.Sorted(maps.Keys(p.Set)) {
		if p.Only == nil || fitsAny(p.Only, name) {
			env = append(env, name+"="+p.Set[name])
		}
	}
	return env
}

func fitsAny(patterns []string, name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
