// Package terminal reaches any terminal in one way: a task, a tmux pane or an
// iTerm2 session. It holds no rules about what to type or when; those belong to
// the task, REPL and conductor code above it.
//
// It promises:
//   - an address means the same terminal in every tool (address.go);
//   - a task is reached through its runner, never through the pane that mirrors it;
//   - all tools and all servers share one typing lock for a terminal, and only a
//     [Keyboard], which holds it, can type (keyboard.go);
//   - there is one [Snapshot] of a terminal, and one check of whether it is the
//     caller's own (own.go).
//
// To add a terminal program, implement [program] in one file and list it in [New].
package terminal
