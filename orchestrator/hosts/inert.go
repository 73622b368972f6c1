package hosts

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/texts"
	"cuemux/prompts"
)

// forTerminal makes a host's result fit to print for a person. It goes through every
// string by reflection, so that no field that is added later can reach a terminal unchecked.
func (h *Host) forTerminal(request api.Request, result api.Result, err error) (api.Result, error) {
	oneLine := func(text string) string { return prompts.Printable(text, 400) }
	clean := inert
	switch request.(type) {
	case *api.ListTasks, *api.ListTabs, *api.CheckHealth:
		clean = oneLine
	}
	// A patch keeps its bytes, so that it still applies. Whoever prints one filters it.
	if _, isPatch := request.(*api.ShowChanges); !isPatch {
		result.Value = texts.Map(result.Value, clean)
	}
	result.Notes = texts.Map(result.Notes, inert)
	switch value := result.Value.(type) {
	case api.TaskList:
		for i := range value.Tasks {
			value.Tasks[i].Project = h.Name + ":" + value.Tasks[i].Project
		}
	case api.Dispatched:
		if value.FallbackPath != "" {
			value.FallbackPath = h.Name + ":" + value.FallbackPath
			result.Value = value
		}
	}
	if failure, answered := errors.AsType[farError](err); answered {
		err = fmt.Errorf("host %s: %w", h.Name, farError(prompts.Printable(string(failure), 1000)))
	}
	return result, err
}

// inert removes the control characters from a host's text, except tabs and newlines.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// IsControl reports whether a character of a host's text must be kept from a terminal.
func IsControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
