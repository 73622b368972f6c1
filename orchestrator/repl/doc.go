// Package repl runs commands in REPLs and shells, in any terminal.
//
// A command is typed only at an empty prompt behind which the REPL reads, by one
// caller at a time across all servers, and Return is pressed only once the line
// shows it. Output comes from a copy of the terminal's bytes, and the kernel's
// evidence says whether a prompt is real. Nothing stays behind in a pane: no
// marker, variable, pipe or buffer.
//
//	hold → guard → admit → (type → confirm → Return → await)… → release
//
// Start at [Driver.Execute]. A dispatch comes in through [Driver.Attach], and a listing
// through [Driver.Glance]. What differs between REPLs is in package kinds.
package repl
