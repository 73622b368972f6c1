package prefix

import (
	_ "embed" // the wrapper
	"encoding/json"
	"os"
	"strings"

	"cuemux/panes/shell"
)

const (
	// Variable is Claude Code's setting that names the wrapper.
	Variable = "CLAUDE_CODE_SHELL_PREFIX"
	// WrapperName is the name of the wrapper's file.
	WrapperName = "cuemux-shell"
)

//go:embed wrapper.sh
var wrapper string

// Own is a prefix that the person had before ours. The wrapper keeps it in effect.
type Own struct {
	Prefix string `json:"prefix,omitempty"`
	// Exported means that it came from their shell, and not from Claude Code's settings.
	Exported bool `json:"exported,omitempty"`
}

// code reads the prefix as Claude Code does: a program, and options from the last " -" on.
func (o Own) code() string {
	if at := strings.LastIndex(o.Prefix, " -"); at > 0 {
		return shell.Quote(o.Prefix[:at]) + o.Prefix[at:]
	} else if o.Prefix != "" {
		return shell.Quote(o.Prefix)
	}
	return ""
}

// The wrapper's last line is this comment, with an Own as JSON.
const ownMark = "\n# For uninstall, version 1: "

// Wrapper returns the wrapper's text. With no program it runs everything in place.
func Wrapper(program string, own Own) string {
	// With -p, bash reads no BASH_ENV and takes no functions or options from the environment.
	interpreter := "#!/bin/bash -p\n"
	if _, err := os.Stat("/bin/bash"); err != nil {
		interpreter = "#!/bin/sh\n"
	}
	kept, _ := json.Marshal(own)
	return interpreter + strings.NewReplacer("@PROGRAM@", shell.Quote(program), "@OWN@", shell.Quote(own.code())).Replace(wrapper) + ownMark + string(kept) + "\n"
}

// OwnOf returns what a wrapper was written with.
func OwnOf(wrapper string) (own Own) {
	_, kept, _ := strings.Cut(wrapper, ownMark)
	_ = json.Unmarshal([]byte(kept), &own)
	return own
}
