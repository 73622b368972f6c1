package main

import (
	"fmt"
	"slices"
	"time"

	"cuemux/panes/proc"
)

// hostMemory measures what each further idle host costs, once it has run a command.
func hostMemory(l *lab) ([]figure, error) {
	const hosts, quietFor, measureFor = 20, 5 * time.Second, 20 * time.Second
	far, err := l.addHosts(hosts + 1)
	if err != nil {
		return nil, err
	}
	client, err := l.serve()
	if err != nil {
		return nil, err
	}
	private := func(pid int) float64 { return megabytes(pid, "Private_Clean") + megabytes(pid, "Private_Dirty") }
	server, before := client.Cmd.Process.Pid, 0.0
	for i := range hosts + 1 {
		if _, err := echoingOn(client, fmt.Sprint("h", i))(); err != nil {
			return nil, err
		}
		if i == 0 {
			before = megabytes(server, "Anonymous")
		}
	}
	time.Sleep(quietFor)
	var ssh, link float64
	near := slices.DeleteFunc(l.Processes(), func(p proc.Process) bool { return p.PID != server && p.Name != "ssh" })
	for _, p := range near {
		if p.PID != server {
			ssh += private(p.PID)
		}
	}
	for _, p := range far.Processes() {
		if args := proc.Args(p.PID); len(args) == 2 && args[1] == "link" {
			link += megabytes(p.PID, "Rss")
		}
	}
	grown, cpuBefore := megabytes(server, "Anonymous")-before, cpuTime(near)
	time.Sleep(measureFor)
	return []figure{
		{"an idle host, in the server", 1024 * grown / hosts, "KB", 0},
		{"an idle host's ssh process, private memory", ssh / (hosts + 1), "MB", 0},
		{"cuemux on an idle host, resident", link / (hosts + 1), "MB", 25},
		{"100 idle hosts, on this machine", 100 * 100 * float64(cpuTime(near)-cpuBefore) / float64(measureFor) / (hosts + 1), "% of a core", 0},
	}, nil
}
