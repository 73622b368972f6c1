// Package mute keeps Lip Gloss from probing the terminal as it is initialised.
//
// In every process that has a tmux pane for its output, it would run `tmux info`
// without a deadline. It does not under NO_COLOR. This package imports only os,
// and so is initialised before it (see package early).
package mute

import "os"

const variable = "NO_COLOR"

var value, wasSet = os.LookupEnv(variable)

func init() { _ = os.Setenv(variable, "1") }

// End puts the environment back. It must come before anything else reads that.
func End() {
	if _ = os.Unsetenv(variable); wasSet {
		_ = os.Setenv(variable, value)
	}
}
