package hosts

import (
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"cuemux/cmd/dev/rig"
)

// cable relays TCP to an sshd, and can fail in the ways that a network does.
type cable struct {
	t        *testing.T
	listener net.Listener
	// unplugged refuses new connections.
	unplugged atomic.Bool

	mu          sync.Mutex // guards connections
	connections []*connection
}

type connection struct {
	// near and far are the two sockets, and up and down the directions between them.
	near, far net.Conn
	up, down  direction
}

type direction struct {
	losing atomic.Bool
	lost   atomic.Int64
}

func newCable(t *testing.T, port int) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &cable{t: t, listener: listener}
	t.Cleanup(func() { listener.Close(); c.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			c.relay(near, port)
		}
	}()
	return c
}

func (c *cable) port() int { return c.listener.Addr().(*net.TCPAddr).Port }

func (c *cable) relay(near net.Conn, port int) {
	if c.unplugged.Load() {
		near.Close()
		return
	}
	far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		near.Close()
		return
	}
	conn := &connection{near: near, far: far}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.connections = append(c.connections, conn)
	go conn.up.copy(far, near)
	go conn.down.copy(near, far)
}

// copy passes on the end of the stream too, unless it is losing data.
func (d *direction) copy(to, from net.Conn) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if d.losing.Load() {
			d.lost.Add(int64(n))
		} else if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			to.Close()
		}
		if err != nil {
			return
		}
	}
}

func (c *cable) each(do func(*connection)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.connections {
		do(conn)
	}
}

// count returns how many connections have been made.
func (c *cable) count() (n int) {
	c.each(func(*connection) { n++ })
	return n
}

// loseRequests and loseReplies apply to the connections that exist now.
func (c *cable) loseRequests() { c.each(func(conn *connection) { conn.up.losing.Store(true) }) }
func (c *cable) loseReplies()  { c.each(func(conn *connection) { conn.down.losing.Store(true) }) }

// awaitLoss waits until a message has been lost. A heartbeat is shorter.
func (c *cable) awaitLoss() {
	c.t.Helper()
	rig.Eventually(c.t, func() error {
		lost := int64(0)
		c.each(func(conn *connection) { lost = max(lost, conn.up.lost.Load(), conn.down.lost.Load()) })
		if lost < 140 {
			return fmt.Errorf("only %d bytes were lost", lost)
		}
		return nil
	})
}

// cut closes both ends of every connection.
func (c *cable) cut() { c.each(func(conn *connection) { conn.near.Close(); conn.far.Close() }) }

func (c *cable) forgetLosses() {
	c.each(func(conn *connection) { conn.up.lost.Store(0); conn.down.lost.Store(0) })
}
