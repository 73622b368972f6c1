package runner

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"cuemux/store"
)

// recording is a connection whose other side has said all that it will.
type recording struct {
	net.Conn
	heard io.Reader

	mu   sync.Mutex // guards said
	said bytes.Buffer
}

func (r *recording) Read(p []byte) (int, error)       { return r.heard.Read(p) }
func (r *recording) Close() error                     { return nil }
func (r *recording) SetWriteDeadline(time.Time) error { return nil }

func (r *recording) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.said.Write(p)
}

func addMessages(f *testing.F) {
	for _, seed := range []string{
		`{"v":1,"op":"status","task":"a","wait":{"for":9000000000,"since":3,"output":true}}`,
		`{"v":1,"op":"status","task":"a"}`, `{"v":1,"op":"watch","task":"a"}`, `{"v":1,"op":"kill","task":"b"}`,
		`{"v":1,"op":"send","task":"a","input":{"text":"aGk=","keys":["C-c"],"eof":true}}`,
		`{"v":1,"op":"attach","task":"a","size":{"columns":-1,"rows":99999}}` + "\n" + `{"v":1,"typed":"Aw=="}`,
		`{"v":1,"op":"screen","task":"a"}`, `{"v":1,"op":"job","task":"a"}`, `{"v":1,"op":"tap","task":"a"}`,
		`{"v":1,"status":{"revision":2,"result":{"state":"completed","exit_code":3},"tail":{"offset":4,"text":"/w=="}}}`,
		`{"v":1,"spec":{"command":"/wA=","record":{"id":"a"}}}`, `{"v":1,"gone":true}`, `{"v":2}`, `{"v":1,"op":`, "null", "",
	} {
		f.Add([]byte(seed))
	}
}

// A runner answers whatever it is sent, in its own protocol, and lets go.
func FuzzRequest(f *testing.F) {
	addMessages(f)
	f.Fuzz(func(t *testing.T, request []byte) {
		r := &runner{terminal: &terminal{slave: os.Stdin}}
		ended := newTask(r, Spec{Record: store.Record{ID: "a"}}, Size{80, 24})
		ended.live, ended.result = false, &store.Result{State: store.Completed}
		close(ended.ready)
		close(ended.ended)
		close(ended.done)
		r.task.Store(ended)

		conn := &recording{heard: bytes.NewReader(request)}
		r.answer(newWire(conn))
		conn.mu.Lock()
		defer conn.mu.Unlock()
		if _, err := newWire(&recording{heard: &conn.said}).receive(); err != nil {
			t.Errorf("no answer: %v", err)
		}
	})
}

// What one side takes for a message, it would pass on unchanged, on one line.
func FuzzMessage(f *testing.F) {
	addMessages(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := answer(t.Context(), newWire(&recording{heard: bytes.NewReader(data)}))
		if err != nil {
			return
		}
		if m.Version != protocolVersion || m.Gone {
			t.Errorf("taken for an answer: %+v", m)
		}
		conn := &recording{}
		if newWire(conn).send(m) != nil { // JSON reads some times that it will not write
			return
		}
		line := conn.said.String()
		again, err := newWire(&recording{heard: &conn.said}).receive()
		if second, _ := json.Marshal(again); err != nil || string(second)+"\n" != line || bytes.ContainsRune(second, '\n') {
			t.Errorf("%s became %s, %v", line, second, err)
		}
	})
}
