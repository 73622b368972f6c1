package runner

import (
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"cuemux/store"
)

// Listener is a socket that only its user's processes can connect to.
type Listener struct{ socket *net.UnixListener }

// Listen opens the socket of a run folder, making that again if it has gone.
func Listen(dir store.RunDir) (Listener, error) {
	if err := store.MakeDir(string(dir)); err != nil {
		return Listener{}, err
	}
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: dir.Socket()})
	if err != nil {
		return Listener{}, err
	}
	socket.SetUnlinkOnClose(false) // the path may by then be a newer socket's
	return Listener{socket}, os.Chmod(dir.Socket(), 0o600)
}

// Close stops listening.
func (l Listener) Close() { l.socket.Close() }

func (l Listener) serve(handle func(*wire)) {
	l.Serve(func(conn *net.UnixConn) { handle(newWire(conn)) })
}

// Serve handles each connection in a goroutine, until the listener is closed.
func (l Listener) Serve(handle func(*net.UnixConn)) {
	for {
		conn, err := l.socket.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors
			time.Sleep(10 * time.Millisecond)
		case isOwnUser(conn):
			go handle(conn)
		default:
			conn.Close()
		}
	}
}

// Callable reports whether a socket is there, and has not been made read-only.
func Callable(socket string) bool { return unix.Access(socket, unix.W_OK) == nil }

// Dial refuses another user's socket: after a reboot, anybody could make one at
// the path under /tmp that an old record names.
func Dial(socket string) (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err == nil && !isOwnUser(conn) {
		conn.Close()
		return nil, fmt.Errorf("%s is another user's socket", socket)
	}
	return conn, err
}

func isOwnUser(conn *net.UnixConn) (own bool) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			uid, err := peerUser(int(fd))
			own = err == nil && int(uid) == os.Getuid()
		})
	}
	return own
}
