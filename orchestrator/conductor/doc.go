// Package conductor lets one agent drive others, in tmux panes and iTerm2
// sessions alike. Both are tabs here.
//
// It promises:
//   - nothing is typed into the caller's own tab;
//   - a text is written once, and Return is never pressed while a dialog may show;
//   - a dispatch counts as verified only when the tab shows that it took the text;
//   - a text that was meant to go and could not is kept in a file;
//   - a reply is the answer to the latest dispatch, never to one before it.
//
// Terminals are reached through the terminal layer, and shells and REPLs through
// package repl, so only the rules live here.
// Read observe.go first, then program.go and dispatch.go.
package conductor
