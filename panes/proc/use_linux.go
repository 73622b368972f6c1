package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// processorTime includes the children that the process has waited for.
func processorTime(pid int) (ticks uint64, err error) {
	const firstTime, times = 11, 4 // utime, stime, cutime and cstime, counted from the state
	data, err := readProc(pid, "stat")
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if err != nil || len(fields) < firstTime+times {
		return 0, fmt.Errorf("process %d: its stat line cannot be read", pid)
	}
	for _, used := range numbers(fields[firstTime : firstTime+times]) {
		ticks += uint64(used)
	}
	return ticks, nil
}

func useOf(processes []Process) (use Use) {
	// A sandbox may have a network of its own, and with it another table of sockets.
	listeners := map[string]map[string]bool{}
	for _, p := range processes {
		dir := "/proc/" + strconv.Itoa(p.PID)
		network, _ := os.Readlink(dir + "/ns/net")
		descriptors, _ := numbersIn(dir + "/fd")
		for _, fd := range descriptors {
			switch file, _ := os.Readlink(dir + "/fd/" + strconv.Itoa(fd)); {
			case file == "anon_inode:inotify":
				watches, _ := readProc(p.PID, "fdinfo/"+strconv.Itoa(fd))
				use.Watches = use.Watches || bytes.Contains(watches, []byte("inotify wd:"))
			case strings.HasPrefix(file, "socket:") && !use.Listens:
				if listeners[network] == nil {
					listeners[network] = listeningSockets(p.PID)
				}
				use.Listens = listeners[network][file]
			}
		}
	}
	return use
}

// listeningSockets names the listeners of a process's network as its descriptors do.
func listeningSockets(pid int) map[string]bool {
	const inode = 9
	sockets := map[string]bool{}
	for _, name := range []string{"net/tcp", "net/tcp6"} {
		table, _ := readProc(pid, name)
		for row := range strings.Lines(string(table)) {
			if _, listening := parseSocketRow(row); listening {
				if fields := strings.Fields(row); len(fields) > inode {
					sockets["socket:["+fields[inode]+"]"] = true
				}
			}
		}
	}
	return sockets
}
