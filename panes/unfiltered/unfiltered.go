// Package unfiltered copies what goes into a pipeline's final tail, head or grep,
// so that what the filter threw away can still be read.
//
// The stage `tail -5` runs as `( relay | tail -5 )`. The shell still starts the
// filter itself, and the pipeline keeps its number of stages and their statuses.
// The relay is this binary. It ends as soon as the filter does, so the stage before
// meets a broken pipe when it would have.
package unfiltered

import (
	"bytes"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"cuemux/panes/shell"
)

// Mode is the argument that makes the binary the relay.
const Mode = "__relay"

const (
	// mostCopied bounds the cost to a pipeline that moves bulk data.
	mostCopied = 256 << 20
	// The relay buffers only narrow bytes before a filter that may stop early. With more, a writer
	// could finish that would otherwise have met the broken pipe.
	narrow, wide = 4 << 10, 64 << 10
)

// Stage is the place of a filter in a command's text.
type Stage struct {
	From int `json:"from"`
	To   int `json:"to"`
	// StopsEarly means that it may end before its input does.
	StopsEarly bool `json:"stops_early,omitempty"`
}

// Rewrite puts the relay before the stage. It copies to a named pipe. If it cannot
// start, as after an upgrade or in a sandbox that hides it, cat takes its place.
func (s Stage) Rewrite(command, program, copyTo string) string {
	if s.From < 0 || s.From >= s.To || s.To > len(command) {
		return command
	}
	relay := shell.Word(program) + " " + Mode + " " + shell.Word(copyTo)
	if s.StopsEarly {
		relay += " narrow"
	}
	return command[:s.From] + "( { " + relay + " 2>/dev/null || /bin/cat; } | " + command[s.From:s.To] + " )" + command[s.To:]
}

// Main takes the named pipe, and then perhaps "narrow". Its status is always 0,
// since under pipefail any other would be the stage's.
func Main(args []string) int {
	signal.Ignore(syscall.SIGPIPE)
	buffer, copier := make([]byte, wide), copier{room: mostCopied}
	if len(args) > 0 {
		copier.open(args[0])
	}
	size := wide
	if len(args) > 1 {
		size = narrow
		narrowPipe(1, narrow)
	}
	for awaitInput() {
		n, err := os.Stdin.Read(buffer[:size])
		if err != nil {
			return 0
		}
		copier.write(buffer[:n])
		if _, err := os.Stdout.Write(buffer[:n]); err != nil {
			break
		}
	}
	// What was written before the filter ended counts too, unless taking it would
	// free a writer that is held up.
	if unread, err := unix.IoctlGetInt(0, getUnread); err == nil && unread > 0 && unread < leastFullPipe {
		n, _ := os.Stdin.Read(buffer[:unread])
		copier.write(buffer[:n])
	}
	return 0
}

// awaitInput returns false once the filter has ended.
func awaitInput() bool {
	ends := []unix.PollFd{{Fd: 0, Events: unix.POLLIN}, {Fd: 1, Events: readerGone}}
	for {
		if _, err := unix.Poll(ends, -1); !errors.Is(err, unix.EINTR) {
			return ends[1].Revents == 0
		}
	}
}

// copier gives up at any trouble, and never passes it on to the pipeline.
type copier struct {
	to   *os.File
	room int
}

func (c *copier) open(path string) {
	if fd, err := unix.Open(path, unix.O_WRONLY|unix.O_NONBLOCK, 0); err == nil && unix.SetNonblock(fd, false) == nil {
		c.to = os.NewFile(uintptr(fd), path)
	}
}

func (c *copier) write(data []byte) {
	if c.to == nil {
		return
	}
	if bytes.IndexByte(data, 0) >= 0 { // Binary data is slow to clean, and of no use to read.
		c.room = min(c.room, 1<<20)
	}
	_, err := c.to.Write(data)
	if c.room -= len(data); c.room <= 0 {
		_, _ = c.to.WriteString("\n[no more was kept]\n")
	}
	if err != nil || c.room <= 0 {
		c.to.Close()
		c.to = nil
	}
}
