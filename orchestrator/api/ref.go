package api

import "strings"

// Ref is a task, a pane or a tab as the caller names it: its id, with "@host" if it
// is on another machine. The machine that has it makes the Ref, so no text is ever
// searched for ids.
type Ref string

// RefTo returns the Ref of an id on a host, where "" is the caller's own machine.
func RefTo(id, host string) Ref {
	if id == "" || host == "" {
		return Ref(id)
	}
	return Ref(id + "@" + host)
}

// Split is the reverse of [RefTo].
func (r Ref) Split() (id, host string) {
	text := string(r)
	at := strings.LastIndexByte(text, '@')
	if at < 0 || strings.TrimSpace(text[at+1:]) == "" {
		return text, ""
	}
	return strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:])
}
