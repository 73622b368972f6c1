package probe

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// call is the system call in which a thread sleeps.
type call struct {
	kind callKind
	// descriptors are those that the call wants to read.
	descriptors []descriptor
	timeout     time.Duration
}

type callKind byte

const (
	onWork        callKind = iota // running, or asleep on a timer, a child or a write
	onDescriptors                 // read, select, poll, epoll
	onLock
	onSignal
)

type descriptor struct {
	number int
	// standing marks an edge-triggered watch. Go and Tokio keep one on every open file, whether or
	// not they are reading it.
	standing bool
}

const (
	endless time.Duration = -1
	// mostDescriptors bounds the cost of inspecting a server.
	mostDescriptors = 64
)

// blockedIn returns a thread's call; told is false when the kernel withholds it.
func (d procDir) blockedIn(thread string) (c call, told bool) {
	line := d.read("task/" + thread + "/syscall")
	number, args, ok := parseSyscall(line)
	if !ok { // It runs, has just ended, or is hidden.
		return call{}, line != "" || d.read("task/"+thread+"/stat") == ""
	}
	switch number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_SPLICE, unix.SYS_TEE:
		return call{onDescriptors, []descriptor{{number: int(args[0])}}, endless}, true
	case unix.SYS_SENDFILE:
		return call{onDescriptors, []descriptor{{number: int(args[1])}}, endless}, true
	case sysSelect:
		return call{onDescriptors, d.selected(args[0], args[1]), d.timeAt(args[4], time.Microsecond)}, true
	case unix.SYS_PSELECT6:
		return call{onDescriptors, d.selected(args[0], args[1]), d.timeAt(args[4], time.Nanosecond)}, true
	case sysPoll:
		return call{onDescriptors, d.polled(args[0], args[1]), milliseconds(args[2])}, true
	case unix.SYS_PPOLL:
		return call{onDescriptors, d.polled(args[0], args[1]), d.timeAt(args[2], time.Nanosecond)}, true
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		return call{onDescriptors, d.watched(args[0]), milliseconds(args[3])}, true
	case unix.SYS_EPOLL_PWAIT2:
		return call{onDescriptors, d.watched(args[0]), d.timeAt(args[3], time.Nanosecond)}, true
	case unix.SYS_FUTEX:
		if args[3] == 0 {
			return call{kind: onLock, timeout: endless}, true
		}
		return call{kind: onLock}, true
	case unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_RT_SIGSUSPEND:
		return call{kind: onSignal, timeout: endless}, true
	case unix.SYS_RESTART_SYSCALL: // After a stop, the kernel no longer names the call.
		return call{}, false
	default:
		return call{}, true
	}
}

// parseSyscall reads /proc/PID/syscall: a number, then arguments in hex.
func parseSyscall(line string) (number int, args [6]uint64, ok bool) {
	fields := strings.Fields(line)
	if len(fields) <= len(args) {
		return 0, args, false
	}
	for i := range args {
		args[i], _ = strconv.ParseUint(fields[i+1], 0, 64)
	}
	number, err := strconv.Atoi(fields[0])
	return number, args, err == nil && number >= 0
}

func milliseconds(arg uint64) time.Duration {
	return max(time.Duration(int32(arg))*time.Millisecond, endless)
}

// timeAt reads a timespec or timeval, whose second field counts in unit.
func (d procDir) timeAt(address uint64, unit time.Duration) time.Duration {
	if address == 0 {
		return endless
	}
	data := d.readAt("mem", address, make([]byte, 16))
	if len(data) < 16 {
		return 0
	}
	seconds := min(binary.NativeEndian.Uint64(data), 1<<30)
	return time.Duration(seconds)*time.Second + time.Duration(binary.NativeEndian.Uint64(data[8:]))*unit
}

// selected reads select's set of descriptors to read.
func (d procDir) selected(count, address uint64) (found []descriptor) {
	count = min(count, 1024)
	set := d.readAt("mem", address, make([]byte, (count+7)/8))
	for fd := 0; fd < min(int(count), 8*len(set)) && len(found) < mostDescriptors; fd++ {
		if set[fd/8]&(1<<(fd%8)) != 0 {
			found = append(found, descriptor{number: fd})
		}
	}
	return found
}

// polled reads poll's array.
func (d procDir) polled(address, count uint64) (found []descriptor) {
	const size = 8
	data := d.readAt("mem", address, make([]byte, size*min(count, mostDescriptors)))
	for ; len(data) >= size; data = data[size:] {
		fd, events := int32(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint16(data[4:])
		if fd >= 0 && events&unix.POLLIN != 0 {
			found = append(found, descriptor{number: int(fd)})
		}
	}
	return found
}

func (d procDir) watched(epoll uint64) []descriptor {
	return parseWatches(d.read("fdinfo/" + strconv.FormatUint(epoll, 10)))
}

// parseWatches reads an epoll's fdinfo: "tfd: 17 events: 19 data: …".
func parseWatches(info string) (found []descriptor) {
	for line := range strings.Lines(info) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[0] != "tfd:" {
			continue
		}
		fd, err := strconv.Atoi(fields[1])
		if events, _ := strconv.ParseUint(fields[3], 16, 32); err == nil && events&unix.EPOLLIN != 0 {
			found = append(found, descriptor{number: fd, standing: events&unix.EPOLLET != 0})
		}
	}
	return found
}
