package proc

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Get returns the process with this pid.
func Get(pid int) (Process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, fmt.Errorf("process %d: %w", pid, err)
	}
	return fromKinfo(info), nil
}

// List returns every process.
func List() ([]Process, error) { return listed("kern.proc.all") }

// DescendantsOn is Descendants for the processes of one terminal, given by its
// device number. Only that terminal's rows of the process table are read.
func DescendantsOn(terminal uint64, pid int) []Process {
	rows, err := listed("kern.proc.tty", int(terminal))
	if err != nil || len(rows) == 0 {
		return Descendants(pid)
	}
	return NewTable(rows).Descendants(pid)
}

func listed(table string, selector ...int) ([]Process, error) {
	infos, err := unix.SysctlKinfoProcSlice(table, selector...)
	found := make([]Process, len(infos))
	for i := range infos {
		found[i] = fromKinfo(&infos[i])
	}
	return found, err
}

// Descendants returns the live processes below pid, parents before children.
func Descendants(pid int) []Process {
	all, _ := List()
	return NewTable(all).Descendants(pid)
}

// Args returns the arguments of pid, or nil when they cannot be read.
func Args(pid int) []string {
	args, _ := procArgs(pid)
	return args
}

// AdoptOrphans reports false: macOS gives every orphan to launchd.
func AdoptOrphans() bool { return false }

func setAdoption(bool) (done bool) { return false }

func environ(pid int) []string {
	_, env := procArgs(pid)
	return env
}

func procArgs(pid int) (args, env []string) {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return parseProcArgs(data)
}

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

func fromKinfo(info *unix.KinfoProc) Process {
	// An index other than 0 does not compile.
	var agree [1]struct{}
	const eproc = unsafe.Offsetof(info.Eproc)
	_ = agree[unsafe.Sizeof(*info)-kinfoSize]
	_ = agree[unsafe.Offsetof(info.Proc.P_starttime)-kinfoStarted]
	_ = agree[unsafe.Offsetof(info.Proc.P_stat)-kinfoState]
	_ = agree[unsafe.Offsetof(info.Proc.P_pid)-kinfoPID]
	_ = agree[unsafe.Offsetof(info.Proc.P_comm)-kinfoName]
	_ = agree[eproc+unsafe.Offsetof(info.Eproc.Ppid)-kinfoParent]
	_ = agree[eproc+unsafe.Offsetof(info.Eproc.Pgid)-kinfoGroup]
	_ = agree[eproc+unsafe.Offsetof(info.Eproc.Tdev)-kinfoTTY]
	_ = agree[eproc+unsafe.Offsetof(info.Eproc.Tpgid)-kinfoTTYGroup]
	return parseKinfo((*[kinfoSize]byte)(unsafe.Pointer(info)))
}
