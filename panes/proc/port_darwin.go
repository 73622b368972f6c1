package proc

import (
	"slices"

	"golang.org/x/sys/unix"
)

func listensOn(port int) (bool, error) {
	data, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	ports, _ := parsePCBList(data)
	return slices.Contains(ports, port), err
}
