package proc

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// Listening reports whether any process listens on this TCP port, on any local
// address. It reads the kernel's socket table and makes no connection.
func Listening(port int) (bool, error) {
	listening, err := listensOn(port)
	if err != nil {
		return false, fmt.Errorf("the system's list of TCP sockets cannot be read: %w", err)
	}
	return listening, nil
}

// parseSocketRow reads a row of Linux's /proc/net/tcp or tcp6, such as
// "0: 0100007F:1F90 00000000:0000 0A …".
func parseSocketRow(row string) (port int, listening bool) {
	const local, state, stateListen = 1, 3, "0A"
	fields := strings.Fields(row)
	if len(fields) <= state {
		return 0, false
	}
	_, hex, _ := strings.Cut(fields[local], ":")
	_, err := fmt.Sscanf(hex, "%X", &port)
	return port, err == nil && fields[state] == stateListen
}

// parsePCBList returns the listening ports in macOS's net.inet.tcp.pcblist_n. After a header, each
// socket has a run of records, which begin with their length and kind. It is built on every system
// so that tests reach it.
func parsePCBList(data []byte) (ports []int) {
	const (
		kindInpcb, localPortAt = 0x10, 18 // struct xinpcb_n
		kindTcpcb, stateAt     = 0x20, 36 // struct xtcpcb_n
		stateListen            = 1
	)
	port := 0
	for header := true; len(data) >= 8; header = false {
		length, kind := int(binary.LittleEndian.Uint32(data)), binary.LittleEndian.Uint32(data[4:])
		if length < 8 || length > len(data) {
			break
		}
		switch {
		case header: // Its second field is a count, not a kind.
		case kind == kindInpcb && length >= localPortAt+2:
			port = int(binary.BigEndian.Uint16(data[localPortAt:]))
		case kind == kindTcpcb && length >= stateAt+4 && binary.LittleEndian.Uint32(data[stateAt:]) == stateListen:
			ports = append(ports, port)
		}
		data = data[min((length+7)&^7, len(data)):]
	}
	return ports
}
