package runner

import (
	"net"
	"testing"
)

// A client that gives up runs the command by itself. On macOS the runner's send can succeed all the
// same, and what the client has not read is dropped.
func TestAClientThatNeverSaysGoGetsNoCommand(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() {
		_, _ = newWire(theirs).receive()
		theirs.Close()
	}()
	task := &task{runner: &runner{}, tie: newTie(Spec{Tied: true}), stream: newStream()}
	served := make(chan error, 1)
	go func() { served <- task.serveTie(newWire(ours)) }()
	if <-task.tie.made {
		t.Fatal("the command may start")
	}
	if <-served == nil {
		t.Error("the client is not told")
	}
}
