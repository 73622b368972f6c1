package probe

import (
	"fmt"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

// stdinPipe imitates macOS's proc.StdinPipe, which sees a blocking read but no
// select, poll or event loop.
func stdinPipe(process proc.Process) (wait proc.PipeWait, err error) {
	dir := dirOf(process)
	stdin := dir.descriptor(0)
	if _, err := fmt.Sscanf(stdin, "pipe:[%d]", &wait.Inode); err != nil {
		return wait, err
	}
	for _, thread := range dir.threads() {
		wait.Threads++
		number, args, ok := parseSyscall(dir.read("task/" + thread + "/syscall"))
		if ok && (number == unix.SYS_READ || number == unix.SYS_READV) && dir.descriptor(int(args[0])) == stdin {
			wait.Starved = true
			wait.Blocked++
		}
	}
	return wait, nil
}
