package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"cuemux/panes/proc"
)

// footprint measures memory and idle CPU, from /proc.
func footprint(l *lab) ([]figure, error) {
	const quietFor, measureFor = 20 * time.Second, 20 * time.Second
	client, err := l.serve()
	for i := 0; i < 100 && err == nil; i++ {
		_, err = echoing(client)()
	}
	if err != nil {
		return nil, err
	}
	server := megabytes(client.Cmd.Process.Pid, "Rss")
	if err := startIdleTasks(client); err != nil {
		return nil, err
	}
	time.Sleep(quietFor)
	all := l.Processes()
	private := 0.0
	for _, p := range all {
		if slices.Contains(proc.Args(p.PID), "__runner") { // the runner, and the sh above it
			private += megabytes(p.PID, "Private_Clean") + megabytes(p.PID, "Private_Dirty")
		}
	}
	before := cpuTime(all)
	time.Sleep(measureFor)
	return []figure{
		{"idle server after 100 commands, resident", server, "MB", 25},
		{"private memory of a live task", private / liveTasks, "MB", 4},
		{"100 idle tasks, with server and tmux", 100 * float64(cpuTime(all)-before) / float64(measureFor), "% of a core", 2},
	}, nil
}

func megabytes(pid int, field string) float64 {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, after, _ := strings.Cut(string(data), "\n"+field+":")
	var kilobytes float64
	_, _ = fmt.Sscan(after, &kilobytes)
	return kilobytes / 1024
}

func cpuTime(processes []proc.Process) (total time.Duration) {
	for _, p := range processes {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.PID))
		for _, path := range threads {
			data, _ := os.ReadFile(path)
			first, _, _ := strings.Cut(string(data), " ")
			nanoseconds, _ := strconv.Atoi(first)
			total += time.Duration(nanoseconds)
		}
	}
	return total
}
