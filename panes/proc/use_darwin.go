package proc

import (
	"encoding/binary"
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

func processorTime(pid int) (uint64, error) {
	const flavorTask, taskSize, userAt, systemAt = 4, 96, 16, 24 // struct proc_taskinfo
	task, err := procInfo(callProcInfo).record(callProcess, pid, flavorTask, 0, taskSize)
	if errors.Is(err, unix.ESRCH) {
		return 0, nil
	}
	return binary.LittleEndian.Uint64(task[userAt:]) + binary.LittleEndian.Uint64(task[systemAt:]), err
}

func useOf(processes []Process) Use {
	return Use{Listens: slices.ContainsFunc(processes, func(p Process) bool { return len(procInfo(callProcInfo).listeningPorts(p.PID)) > 0 })}
}
