package rules

import (
	"slices"
	"sync/atomic"
)

// latestSettings spares OfSettings from compiling the same rules for every command.
var latestSettings atomic.Pointer[compiledSettings]

type compiledSettings struct {
	path      string
	deny, ask []string
	set       Set
}

// OfSettings returns the rules of cuemux's own settings file: one set, or none.
func OfSettings(path string, deny, ask []string) ([]Set, error) {
	if len(deny)+len(ask) == 0 {
		return nil, nil
	}
	if latest := latestSettings.Load(); latest != nil && latest.path == path && slices.Equal(latest.deny, deny) && slices.Equal(latest.ask, ask) {
		return []Set{latest.set}, nil
	}
	var list []Rule
	for _, text := range deny {
		list = append(list, Rule{Decision: Deny, Text: text, File: path, Glob: text})
	}
	for _, text := range ask {
		list = append(list, Rule{Decision: Ask, Text: text, File: path, Glob: text})
	}
	set, err := Compile(list)
	if err != nil {
		return nil, err
	}
	latestSettings.Store(&compiledSettings{path, deny, ask, set})
	return []Set{set}, nil
}
