package proc

import (
	"net"
	"os"
	"testing"
)

func TestUseOfThisProcess(t *testing.T) {
	self, err := Get(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	parent, _ := Get(self.Parent)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if ours, theirs := UseOf([]Process{self}), UseOf([]Process{parent}); !ours.Listens || theirs.Listens {
		t.Errorf("this process: %+v; its parent: %+v", ours, theirs)
	}
	before, err := ProcessorTime([]Process{self})
	for now := before; now == before && err == nil; {
		now, err = ProcessorTime([]Process{self})
	}
	if err != nil {
		t.Error(err)
	}
}
