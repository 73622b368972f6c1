package proc

import (
	"fmt"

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
func List() ([]Process, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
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
	const sleeping, stopped, zombie, noDevice = 3, 4, 5, -1 // sys/proc.h
	p := Process{
		PID:     int(info.Proc.P_pid),
		Parent:  int(info.Eproc.Ppid),
		Group:   int(info.Eproc.Pgid),
		Started: uint64(info.Proc.P_starttime.Nano()),
		Name:    unix.ByteSliceToString(info.Proc.P_comm[:]),
	}
	if info.Eproc.Tdev != noDevice {
		p.TTY, p.Foreground = uint64(info.Eproc.Tdev), int(info.Eproc.Tpgid)
	}
	switch info.Proc.P_stat {
	case sleeping:
		p.State = Sleeping
	case stopped:
		p.State = Stopped
	case zombie:
		p.State = Zombie
	}
	return p
}
