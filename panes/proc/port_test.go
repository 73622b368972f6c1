package proc

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"slices"
	"testing"
	"time"
)

func TestAListeningPortIsFoundWithoutAConnection(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	if listening, err := Listening(port); !listening || err != nil {
		t.Fatalf("port %d: %v, %v", port, listening, err)
	}
	_ = listener.SetDeadline(time.Now().Add(time.Millisecond))
	if _, err := listener.Accept(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a connection was made: %v", err)
	}

	// A connection that outlives its listener still has the port.
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if listening, _ := Listening(client.LocalAddr().(*net.TCPAddr).Port); listening {
		t.Error("a client's port counts as listened on")
	}
}

func pcbRecord(kind uint32, length int, fields map[int][]byte) []byte {
	record := make([]byte, (length+7)&^7)
	binary.LittleEndian.PutUint32(record, uint32(length))
	binary.LittleEndian.PutUint32(record[4:], kind)
	for at, field := range fields {
		copy(record[at:], field)
	}
	return record
}

func macSocket(port uint16, state byte) []byte {
	return slices.Concat(
		pcbRecord(0x10, 104, map[int][]byte{18: binary.BigEndian.AppendUint16(nil, port)}),
		pcbRecord(0x01, 100, map[int][]byte{36: {1}, 68: {byte(port)}}), pcbRecord(0x20, 204, map[int][]byte{36: {state}}))
}

func TestMacOSListeningPorts(t *testing.T) {
	const listen, established = 1, 4
	header := pcbRecord(0x20, 24, nil) // 32 sockets
	list := slices.Concat(header, macSocket(8080, listen), macSocket(50123, established), macSocket(22, listen), header)
	if got := parsePCBList(list); !slices.Equal(got, []int{8080, 22}) {
		t.Errorf("got %v", got)
	}
}

func FuzzSocketTables(f *testing.F) {
	f.Add(slices.Concat(pcbRecord(1, 24, nil), macSocket(80, 1)))
	f.Add([]byte("0: 0100007F:1F90 00000000:0000 0A"))
	f.Fuzz(func(t *testing.T, data []byte) {
		parseSocketRow(string(data))
		if ports := parsePCBList(data); len(ports) > len(data)/40 {
			t.Errorf("%d ports in %d bytes", len(ports), len(data))
		}
	})
}
