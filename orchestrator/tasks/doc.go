// Package tasks starts, awaits, reads and ends commands.
//
// A command's way:
//
//	Tasks.Run   run.go     asks the guard and the memory, hands it to a runner
//	Task.await  await.go   waits for its end, a prompt, a match or the time
//	Task.take   reply.go   returns the output not yet returned, and moves on
//	                       the position; excerpt.go cuts it, notes.go remarks
//
// The promises:
//   - no process owns a task: any can find it through its folder and its
//     runner's socket (task.go), and one whose runner died ends as an error;
//   - polls return each byte once, across processes, and a cancelled wait
//     takes none;
//   - every wait ends at its event, and blocks no other;
//   - a broken disk, database or tmux leaves commands running.
package tasks
