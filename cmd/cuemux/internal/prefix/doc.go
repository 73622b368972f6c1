// Package prefix runs the commands of Claude Code's own Bash tool as tasks.
//
// Claude Code passes each command to the program in CLAUDE_CODE_SHELL_PREFIX, inside a
// script of its own. That program is wrapper.sh, which starts this binary:
//
//	Claude Code ─ wrapper.sh ─ cuemux __shell ─ Claude's cuemux server ─ runner ─ shell
//	                                 └──────────── output, result ─────────┘
//
// It promises:
//   - a command never runs twice. The runner starts it only once this process is tied to
//     the task, and wrapper.sh runs it in place only if this process has not claimed it;
//   - whatever fails before that, the command runs in place, unless a rule forbids it;
//   - a command under Claude's sandbox stays there;
//   - the command ends when wrapper.sh or this process dies, by any signal.
//
// It imports little, so that it can start before the rest of the binary is initialised.
//
//	script.go    finds the model's command in Claude's script
//	call.go      this process's side
//	relay.go     passes on the task's output, and postscript.go our lines after it
//	protocol.go  what it says to a server, and server.go the server's side
package prefix
