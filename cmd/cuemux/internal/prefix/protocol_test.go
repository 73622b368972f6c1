package prefix

import (
	"bytes"
	"net"
	"testing"
)

// tape is a connection that reads back what was written.
type tape struct {
	net.Conn
	data *bytes.Buffer
}

func (t tape) Read(into []byte) (int, error)  { return t.data.Read(into) }
func (t tape) Write(data []byte) (int, error) { return t.data.Write(data) }

// Any bytes travel unchanged, and no noise passes for a message of this version.
func FuzzProtocol(f *testing.F) {
	f.Add([]byte("a\xff\x00\n"))
	f.Add([]byte(`{"v":2,"request":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		wire := new(bytes.Buffer)
		l := newLine(tape{data: wire})
		_ = l.send(message{Request: &Request{Script: data, Dir: data, Env: data}})
		m, err := l.receive()
		if r := m.Request; err != nil || !bytes.Equal(r.Script, data) || !bytes.Equal(r.Dir, data) || !bytes.Equal(r.Env, data) {
			t.Fatalf("got %+v: %v", r, err)
		}
		wire.Write(data)
		if m, err := l.receive(); err == nil && m.Version != protocolVersion {
			t.Errorf("took %+v", m)
		}
	})
}
