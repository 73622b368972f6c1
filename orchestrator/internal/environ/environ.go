// Package environ works on lists of NAME=value entries.
package environ

import (
	"slices"
	"strings"
)

// Merge joins environments. A later value wins.
func Merge(layers ...[]string) []string {
	entries := slices.Concat(layers...)
	merged, index := entries[:0], make(map[string]int, len(entries))
	for _, entry := range entries {
		if at, seen := index[NameOf(entry)]; seen {
			merged[at] = entry
		} else {
			index[NameOf(entry)] = len(merged)
			merged = append(merged, entry)
		}
	}
	return merged
}

// NameOf returns an entry's name.
func NameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

// Lookup returns a variable's value, or "".
func Lookup(env []string, name string) string {
	for _, entry := range env {
		if found, value, _ := strings.Cut(entry, "="); found == name {
			return value
		}
	}
	return ""
}
