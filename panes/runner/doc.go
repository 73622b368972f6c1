// Package runner is the process that runs a command, and the client for it.
//
// A runner is this binary in a hidden mode, in a tmux pane or detached. It takes
// a command over a socket, never through argv or tmux, and promises that:
//   - the command's shell is the foreground of an inner terminal, whose session
//     the runner leads, so children left behind are not hung up;
//   - all output is in the log before the result is written;
//   - the deadline holds, and the result is written, with no server alive;
//   - no viewer slows the command, and closing its pane ends it;
//   - what is typed at a password prompt is not kept.
//
// The way of one task, by file:
//
//	main.go     takes a Spec from the server that started this runner
//	task.go     starts the shell, awaits its end, writes the result
//	ahead.go    may have started that shell before the task came
//	output.go   shell → cleaner → log, viewers (viewer.go) and screen.go
//	watch.go    looks for a prompt whenever output stops
//	input.go    an agent's input and (person.go) a person's → shell
//	secret.go   keeps a password's echo out of the output
//	serve.go    answers any process's Client (client.go, protocol.go, wire.go)
//
// When nothing of a task runs any more, the runner can take another.
package runner
