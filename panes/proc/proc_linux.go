package proc

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Get returns the process with this pid.
func Get(pid int) (Process, error) {
	p, threadCount, err := readStat(pid)
	if err == nil && threadCount == 0 { // just reaped, or its pid is passing to a thread that called exec
		p, _, err = readStat(pid)
	}
	return p, err
}

// List returns every process.
func List() ([]Process, error) {
	pids, err := numbersIn("/proc")
	return getAll(pids), err
}

var childrenListed = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/thread-self/children")
	return err == nil
})

// Descendants returns the live processes below pid, parents before children.
// It reads only that part of the table where the kernel allows.
func Descendants(pid int) []Process {
	if !childrenListed() {
		all, _ := List()
		return NewTable(all).Descendants(pid)
	}
	return walk(pid, func(parent int) []Process {
		var pids []int
		for _, thread := range threads(parent) {
			data, _ := readProc(parent, "task/"+strconv.Itoa(thread)+"/children")
			pids = append(pids, numbers(strings.Fields(string(data)))...)
		}
		return getAll(pids)
	})
}

// DescendantsOn is Descendants for the processes of one terminal, given by its
// device number.
func DescendantsOn(terminal uint64, pid int) []Process {
	return NewTable(slices.DeleteFunc(Descendants(pid), func(p Process) bool { return p.TTY != terminal })).Descendants(pid)
}

// Folder returns a path to the process's working folder.
func Folder(pid int) string { return "/proc/" + strconv.Itoa(pid) + "/cwd" }

// Args returns the arguments of pid, or nil when they cannot be read.
func Args(pid int) []string {
	data, _ := readProc(pid, "cmdline")
	return splitNUL(data)
}

// AdoptOrphans makes the caller the parent of every descendant that loses its
// own, so that no setsid or double fork leaves the tree. It reports whether
// the system can do that.
func AdoptOrphans() bool { return setAdoption(true) }

func setAdoption(on bool) (done bool) {
	var flag uintptr
	if on {
		flag = 1
	}
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, flag, 0, 0, 0) == nil
}

func environ(pid int) []string {
	data, _ := readProc(pid, "environ")
	return splitNUL(data)
}

func bootID() string {
	data, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(data))
}

func threads(pid int) []int {
	ids, _ := numbersIn("/proc/" + strconv.Itoa(pid) + "/task")
	return ids
}

func getAll(pids []int) []Process {
	found := make([]Process, 0, len(pids))
	for _, pid := range pids {
		if p, err := Get(pid); err == nil {
			found = append(found, p)
		}
	}
	return found
}

// readStat reads /proc/PID/stat. The name may itself hold spaces and
// brackets, so fields are counted from the last bracket.
func readStat(pid int) (p Process, threadCount int, err error) {
	const state, parent, group, tty, foreground, count, started = 0, 1, 2, 4, 5, 17, 19
	data, err := readProc(pid, "stat")
	if err != nil {
		return Process{}, 0, fmt.Errorf("process %d: %w", pid, err)
	}
	open, end := bytes.IndexByte(data, '('), bytes.LastIndexByte(data, ')')
	fields := strings.Fields(string(data[end+1:]))
	if open < 0 || end < open || len(fields) <= started {
		return Process{}, 0, fmt.Errorf("process %d: unreadable stat line %q", pid, data)
	}
	p = Process{PID: pid, Name: string(data[open+1 : end])}
	threadCount, _ = strconv.Atoi(fields[count])
	p.Parent, _ = strconv.Atoi(fields[parent])
	p.Group, _ = strconv.Atoi(fields[group])
	p.TTY, _ = strconv.ParseUint(fields[tty], 10, 64)
	p.Started, _ = strconv.ParseUint(fields[started], 10, 64)
	if p.TTY != 0 {
		p.Foreground, _ = strconv.Atoi(fields[foreground])
	}
	switch fields[state] {
	case "S", "I":
		p.State = Sleeping
	case "T", "t":
		p.State = Stopped
	case "Z", "X":
		// The state is the main thread's. It ends ahead of the others in
		// pthread_exit, and when one of them calls exec.
		if threadCount <= 1 {
			p.State = Zombie
		}
	}
	return p, threadCount, nil
}

// readProc reads a file of /proc/PID in half the system calls of os.ReadFile.
func readProc(pid int, name string) ([]byte, error) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	data := make([]byte, 0, 512)
	for {
		if len(data) == cap(data) {
			data = append(data, 0)[:len(data)]
		}
		n, err := unix.Read(fd, data[len(data):cap(data)])
		if n <= 0 {
			return data, err
		}
		data = data[:len(data)+n]
	}
}

func numbersIn(dir string) ([]int, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(-1)
	return numbers(names), err
}

func numbers(words []string) []int {
	found := make([]int, 0, len(words))
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			found = append(found, n)
		}
	}
	return found
}
