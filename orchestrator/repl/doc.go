// Package repl runs commands in REPLs, in a person's tmux panes and in tasks.
//
// A command is typed only at an empty prompt behind which the REPL reads, by
// one caller at a time across all servers. Its output is taken from a copy of
// the terminal's bytes, which also wakes the wait; the kernel's evidence then
// says whether a prompt is real. Nothing stays behind in a pane: no marker, no
// variable, no pipe and no buffer.
//
//	lock → look → admit → (send → await)… → stop → unlock
//
// Start at [Driver.Execute]. What differs between REPLs is in package kinds.
package repl
