package proc

import (
	"encoding/binary"
	"slices"
	"syscall"
	"testing"
)

// macKernel answers proc_info for one process, in the layouts of xnu-11417.
type macKernel struct {
	status, unread uint32
	// threads holds each one's run state and flags.
	threads [][2]uint32
	// refuse is the number of the call that fails, from 1, and short that of the
	// one whose reply is cut.
	refuse, short, calls int
}

func (k *macKernel) info(call, _, flavor int, argument uint64, reply []byte) (int, error) {
	le, size := binary.LittleEndian, len(reply)
	switch [2]int{call, flavor} {
	case [2]int{3, 6}:
		le.PutUint32(reply[112:], k.unread)
		le.PutUint64(reply[160:], 0xfeed_0000_beef)
		le.PutUint32(reply[176:], k.status)
		size = 184
	case [2]int{2, 6}:
		for i := range k.threads {
			le.PutUint64(reply[8*i:], uint64(0x7000+i))
		}
		size = 8 * len(k.threads)
	case [2]int{2, 5}:
		le.PutUint32(reply[24:], k.threads[argument-0x7000][0])
		le.PutUint32(reply[28:], k.threads[argument-0x7000][1])
		size = 112
	case [2]int{2, 9}:
		copy(reply[152:], "/Users/a/shop\x00old")
		size = 2352
	}
	switch k.calls++; k.calls {
	case k.refuse:
		return 0, syscall.EPERM
	case k.short:
		return size - 8, nil
	}
	return size, nil
}

func TestMacOSPipeReaders(t *testing.T) {
	const inode, wantsRead, atEOF = 0xfeed_0000_beef, 0x008, 0x080
	running, inRead, inSelect := [2]uint32{1, 0}, [2]uint32{3, 0}, [2]uint32{3, 1}
	for name, c := range map[string]struct {
		kernel  macKernel
		polling bool
		want    PipeWait
	}{
		"cat":                      {macKernel{status: wantsRead, threads: [][2]uint32{inRead}}, false, PipeWait{inode, true, 1, 1}},
		"its parent shell":         {macKernel{status: wantsRead, threads: [][2]uint32{inSelect}}, false, PipeWait{inode, true, 1, 0}},
		"a sibling in poll":        {macKernel{status: wantsRead, threads: [][2]uint32{inRead}}, true, PipeWait{inode, true, 1, 0}},
		"a reader beside a worker": {macKernel{status: wantsRead, threads: [][2]uint32{running, inRead}}, false, PipeWait{inode, true, 2, 1}},
		"nobody reads":             {macKernel{status: atEOF, threads: [][2]uint32{inRead}}, false, PipeWait{Inode: inode}},
		"the answer has come":      {macKernel{status: wantsRead, unread: 2, threads: [][2]uint32{inRead}}, false, PipeWait{Inode: inode}},
	} {
		if got, err := procInfo(c.kernel.info).stdinPipe(7, c.polling); got != c.want || err != nil {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	for _, kernel := range []macKernel{{refuse: 1}, {refuse: 2}, {refuse: 3}, {short: 1}, {short: 3}} {
		kernel.status, kernel.threads = wantsRead, [][2]uint32{inRead}
		if got, err := procInfo(kernel.info).stdinPipe(7, false); err == nil {
			t.Errorf("%+v gave %+v", kernel, got)
		}
	}
}

func TestMacOSFolder(t *testing.T) {
	for want, kernel := range map[string]*macKernel{"/Users/a/shop": {}, "": {refuse: 1}} {
		if got := procInfo(kernel.info).folder(7); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzProcInfo(f *testing.F) {
	f.Add([]byte{8}, 16)
	f.Fuzz(func(t *testing.T, fill []byte, listed int) {
		info := procInfo(func(call, _, flavor int, _ uint64, reply []byte) (int, error) {
			copy(reply[max(0, len(reply)-len(fill)-7):], fill)
			if call == callProcess && flavor == flavorThreadList {
				return listed, nil
			}
			return len(reply), nil
		})
		if wait, err := info.stdinPipe(7, false); err != nil || wait.Blocked > wait.Threads || len(info.folder(7)) > 1024 {
			t.Errorf("%+v, %v", wait, err)
		}
	})
}

func TestMacOSPortsOfAProcess(t *testing.T) {
	le := binary.LittleEndian
	// By descriptor: its type, the socket's kind, its state and its port.
	descriptors := [][4]uint32{{1, 2, 1, 1}, {2, 2, 1, 8080}, {2, 2, 4, 50123}, {2, 1, 1, 53}, {2, 2, 1, 22}}
	kernel := procInfo(func(call, _, flavor int, fd uint64, reply []byte) (int, error) {
		switch [2]int{call, flavor} {
		case [2]int{2, 1}:
			for i, d := range descriptors {
				le.PutUint32(reply[8*i:], uint32(i))
				le.PutUint32(reply[8*i+4:], d[0])
			}
			return 8 * len(descriptors), nil
		case [2]int{3, 3}:
			le.PutUint32(reply[256:], descriptors[fd][1])
			le.PutUint32(reply[344:], descriptors[fd][2])
			binary.BigEndian.PutUint16(reply[268:], uint16(descriptors[fd][3]))
			return 792, nil
		}
		return 0, syscall.EINVAL
	})
	if got := kernel.listeningPorts(1); !slices.Equal(got, []int{8080, 22}) {
		t.Errorf("got %v", got)
	}
	refusing := procInfo(func(int, int, int, uint64, []byte) (int, error) { return -1, syscall.EPERM })
	if got := refusing.listeningPorts(1); got != nil {
		t.Errorf("got %v", got)
	}
}
