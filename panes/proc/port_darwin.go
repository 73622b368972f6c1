package proc

import (
	"slices"

	"golang.org/x/sys/unix"
)

func listensOn(port int) (bool, error) {
	data, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	return slices.Contains(parsePCBList(data), port), err
}
