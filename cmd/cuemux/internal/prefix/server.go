package prefix

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"cuemux/panes/proc"
	"cuemux/panes/runner"
	"cuemux/store"
)

// Starter starts a request as a task that waits for its tie. For such a task it also returns
// a function that gives the lines to print after its output, when it has ended or asks.
type Starter func(context.Context, Request) (_ Offer, notes func(context.Context) []string)

// Listen serves the Bash commands of the Claude Code with that pid, until stop is called.
// If it cannot, they start their tasks themselves, which only takes longer.
func Listen(home store.Home, claudePID int, start Starter) (stop func()) {
	link := linkPath(home, claudePID)
	dir, err := home.NewRunDir()
	if err != nil {
		return func() {}
	}
	listener, err := runner.Listen(dir)
	if err != nil {
		dir.Remove()
		return func() {}
	}
	removeStaleLinks(home, filepath.Dir(link))
	if store.MakeDir(filepath.Dir(link)) == nil {
		_ = os.Remove(link) // of a server that this one replaces
		_ = os.Symlink(dir.Socket(), link)
	}
	go listener.Serve(func(conn *net.UnixConn) { serve(conn, start, !sharesOurConfinement(conn)) })
	return func() {
		if target, _ := os.Readlink(link); target == dir.Socket() {
			_ = os.Remove(link)
		}
		listener.Close()
		dir.Remove()
	}
}

// removeStaleLinks removes what the servers of a Claude Code that was killed have left.
func removeStaleLinks(home store.Home, dir string) {
	links, _ := os.ReadDir(dir)
	for _, entry := range links {
		pid, _ := strconv.Atoi(entry.Name())
		if _, err := proc.Get(pid); err != nil {
			socket, _ := os.Readlink(linkPath(home, pid))
			home.RemoveRunDir(socket)
			_ = os.Remove(linkPath(home, pid))
		}
	}
}

func serve(conn net.Conn, start Starter, confined bool) {
	defer conn.Close()
	caller := newLine(conn)
	m, err := caller.receive()
	if err != nil || m.Request == nil || caller.send(message{}) != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	wantsNotes := make(chan bool, 1)
	go func() {
		_, err := caller.receive()
		wantsNotes <- err == nil
		if err != nil {
			cancel()
		}
	}()
	m.Request.Confined = m.Request.Confined || confined
	offer, notes := start(ctx, *m.Request)
	if caller.send(message{Offer: offer}) == nil && notes != nil && <-wantsNotes {
		_ = caller.send(message{Notes: notes(ctx)}) // the caller does not need them
	}
}

// IsServed reports whether a server has offered to take the commands of the Claude Code with that pid.
func IsServed(home store.Home, claudePID int) bool {
	_, err := os.Stat(linkPath(home, claudePID))
	return err == nil
}
