package proc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// PipeWait is what macOS tells about a process whose stdin is a pipe.
type PipeWait struct {
	// Inode identifies the pipe.
	Inode uint64
	// Starved means that the pipe is empty and that some process has blocked in
	// reading it. It stays set after such a read is interrupted.
	Starved bool
	// Blocked counts the Threads that sleep in a call such as read, rather than
	// in select, poll, kevent, wait or a timer.
	Threads, Blocked int
}

// procInfo is macOS's proc_info system call, which returns the length of its
// reply. The decoding is built on every system so that tests reach it.
type procInfo func(call, pid, flavor int, argument uint64, reply []byte) (int, error)

// The calls, flavors and reply sizes of xnu's sys/proc_info.h.
const (
	callProcess, callDescriptor = 2, 3

	flavorThread, threadSize   = 5, 112
	flavorThreadList           = 6
	flavorFolders, foldersSize = 9, 2352
	flavorPipe, pipeSize       = 6, 184
	flavorDescriptors          = 1
	flavorSocket, socketSize   = 3, 792
)

// record fails unless the reply has exactly the expected size.
func (info procInfo) record(call, pid, flavor int, argument uint64, size int) ([]byte, error) {
	reply := make([]byte, size)
	n, err := info(call, pid, flavor, argument, reply)
	if err == nil && n != size {
		err = fmt.Errorf("proc_info %d.%d returned %d bytes, not %d", call, flavor, n, size)
	}
	return reply, err
}

// stdinPipe inspects a process's stdin. polling comes from the process table, since a thread in
// poll looks here like one in read.
func (info procInfo) stdinPipe(pid int, polling bool) (PipeWait, error) {
	const (
		unreadAt, handleAt, statusAt, wantsRead = 112, 160, 176, 0x008 // struct pipe_fdinfo
		stateAt, flagsAt, waiting, noStack      = 24, 28, 3, 1         // struct proc_threadinfo
		mostThreads, handleSize                 = 64, 8
	)
	le := binary.LittleEndian
	pipe, err := info.record(callDescriptor, pid, flavorPipe, 0, pipeSize)
	if err != nil {
		return PipeWait{}, err
	}
	wait := PipeWait{Inode: le.Uint64(pipe[handleAt:])}
	if wait.Starved = le.Uint32(pipe[statusAt:])&wantsRead != 0 && le.Uint64(pipe[unreadAt:]) == 0; !wait.Starved {
		return wait, nil
	}
	handles := make([]byte, mostThreads*handleSize)
	n, err := info(callProcess, pid, flavorThreadList, 0, handles)
	if err != nil {
		return PipeWait{}, err
	}
	wait.Threads = min(max(n, 0), len(handles)) / handleSize
	for i := range wait.Threads {
		thread, err := info.record(callProcess, pid, flavorThread, le.Uint64(handles[i*handleSize:]), threadSize)
		if err != nil {
			return PipeWait{}, err
		}
		// The kernel frees the stack of a thread in select, kevent, wait4 or a sleep.
		if le.Uint32(thread[stateAt:]) == waiting && le.Uint32(thread[flagsAt:])&noStack == 0 && !polling {
			wait.Blocked++
		}
	}
	return wait, nil
}

// folder returns a process's working folder, or "".
func (info procInfo) folder(pid int) string {
	const pathAt, pathSize = 152, 1024 // pvi_cdir.vip_path of struct proc_vnodepathinfo
	reply, err := info.record(callProcess, pid, flavorFolders, 0, foldersSize)
	if err != nil {
		return ""
	}
	path, _, _ := bytes.Cut(reply[pathAt:pathAt+pathSize], []byte{0})
	return string(path)
}

// listeningPorts returns the TCP ports on which a process listens.
func (info procInfo) listeningPorts(pid int) (ports []int) {
	const (
		mostDescriptors, entrySize, typeAt, typeSocket = 4096, 8, 4, 2       // struct proc_fdinfo
		kindAt, kindTCP, portAt, stateAt, stateListen  = 256, 2, 268, 344, 1 // struct socket_fdinfo
	)
	le := binary.LittleEndian
	entries := make([]byte, mostDescriptors*entrySize)
	n, _ := info(callProcess, pid, flavorDescriptors, 0, entries)
	for entry := range slices.Chunk(entries[:min(max(n, 0), len(entries))/entrySize*entrySize], entrySize) {
		if le.Uint32(entry[typeAt:]) != typeSocket {
			continue
		}
		socket, err := info.record(callDescriptor, pid, flavorSocket, uint64(le.Uint32(entry)), socketSize)
		if err == nil && le.Uint32(socket[kindAt:]) == kindTCP && le.Uint32(socket[stateAt:]) == stateListen {
			ports = append(ports, int(binary.BigEndian.Uint16(socket[portAt:])))
		}
	}
	return ports
}
