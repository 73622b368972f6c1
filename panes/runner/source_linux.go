package runner

import (
	"os"

	"golang.org/x/sys/unix"
)

// pipeSource keeps the pipe out of Go's poller, and waits on an epoll instance
// that holds it. That can be muted. The poller cannot, and waking it for each
// write slows a flooding program by a third.
func pipeSource(fd int) (source, error) {
	s := source{file: os.NewFile(uintptr(fd), "pipe")} // still blocking, so Go does not poll it
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		s.file.Close()
		return source{}, err
	}
	_, _ = unix.SetNonblock(fd, true), unix.SetNonblock(epoll, true)
	s.readiness = os.NewFile(uintptr(epoll), "epoll")
	s.mute = func(muted bool) {
		event := unix.EpollEvent{Events: unix.EPOLLIN}
		if muted {
			event.Events = 0
		}
		_ = unix.EpollCtl(epoll, unix.EPOLL_CTL_MOD, fd, &event)
	}
	if err = unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN}); err != nil {
		s.close()
	}
	return s, err
}
