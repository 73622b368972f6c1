package probe

import (
	"strconv"

	"golang.org/x/sys/unix"

	"cuemux/panes/proc"
)

// procDir is a process's folder in /proc. What cannot be read is empty, since a
// process may end at any moment. Package os would take twice the system calls.
type procDir string

func dirOf(process proc.Process) procDir { return procDir("/proc/" + strconv.Itoa(process.PID)) }

func (d procDir) open(name string) (int, error) {
	return unix.Open(string(d)+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
}

// read returns the first 4 KB of a file.
func (d procDir) read(name string) string {
	var buffer [4096]byte
	return string(d.readAt(name, 0, buffer[:]))
}

func (d procDir) readAt(name string, offset uint64, buffer []byte) []byte {
	fd, err := d.open(name)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	n, _ := unix.Pread(fd, buffer, int64(offset))
	return buffer[:max(n, 0)]
}

// descriptor returns what a descriptor is open on, such as "pipe:[7]".
func (d procDir) descriptor(number int) string {
	var buffer [64]byte
	n, _ := unix.Readlink(string(d)+"/fd/"+strconv.Itoa(number), buffer[:])
	return string(buffer[:max(n, 0)])
}

// threads returns the ids of the process's threads.
func (d procDir) threads() (names []string) {
	fd, err := d.open("task")
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var buffer [4096]byte
	for {
		n, _ := unix.ReadDirent(fd, buffer[:])
		if n <= 0 {
			return names
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}
