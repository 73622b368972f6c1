package rules

import "sync"

var tmuxTyping = sync.OnceValue(func() Set {
	var list []Rule
	for _, verb := range []string{"send*", "paste*", "pipe*"} {
		list = append(list, Rule{Decision: Deny, Glob: "tmux * " + verb})
	}
	set, _ := Compile(list) // these rules are constant and valid
	return set
})

// TypesThroughTmux reports whether a script has tmux send keys or text to a pane.
func TypesThroughTmux(script Script) bool {
	return Check(script, tmuxTyping()).matchOnly().Decision != Pass
}
