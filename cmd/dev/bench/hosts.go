package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuemux/cmd/internal/mcpclient"
	"cuemux/cmd/internal/sandbox"
)

func echoOnHost() comparison {
	return comparison{
		work: "`echo hi` on a host, over ssh on loopback", against: "the same call locally", limit: 2, aim: 1.2,
		rounds: 60, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			if _, err := l.addHosts(1); err != nil {
				return nil, nil, err
			}
			client, err := l.serve()
			if err != nil {
				return nil, nil, err
			}
			_, err = echoingOn(client, "h0")() // connects
			return echoingOn(client, "h0"), echoing(client), err
		},
	}
}

func echoingOn(client *mcpclient.Client, host string) step {
	return calling(client, "zsh", args{"command": "echo hi", "host": host}, "hi\n[COMPLETED", "@"+host, "exit=0")
}

// addHosts sets up the hosts h0, h1 and so on. All are one other lab, behind one sshd.
func (l *lab) addHosts(count int) (far *lab, err error) {
	if far, err = l.twin(); err != nil {
		return nil, err
	}
	sshd, err := far.StartSSHD(sandbox.SSHDOptions{})
	if err != nil {
		return nil, err
	}
	l.cleanups = append(l.cleanups, func() error { sshd.Stop(); return nil })
	var settings strings.Builder
	for i := range count {
		fmt.Fprintf(&settings, "[hosts.h%d]\nssh = 'box'\ndir = %q\n", i, far.Work)
	}
	return far, errors.Join(l.WrapSSH(sshd.Config), l.writeHostSettings(settings.String()))
}

func (l *lab) writeHostSettings(text string) error {
	path := l.Home + "/.config/cuemux/config.toml"
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// hostCost measures the round trips of a call, and the memory of an idle host.
func hostCost(l *lab) ([]figure, error) {
	trips, err := roundTrips(l)
	if err != nil {
		return nil, err
	}
	memory, err := hostMemory(l)
	return append([]figure{trips}, memory...), err
}

// roundTrips counts the messages that a prefix sees on their way to the host.
func roundTrips(l *lab) (figure, error) {
	const calls = 50
	log := l.Root + "/requests"
	err := l.writeHostSettings(fmt.Sprintf("[hosts.h0]\ncommand = ['sh', '-c', 'tee \"$0\" | \"$@\"', %q]\n", log))
	if err != nil {
		return figure{}, err
	}
	client, err := l.serve()
	if err != nil {
		return figure{}, err
	}
	defer client.Close()
	sent := func() int {
		data, _ := os.ReadFile(log)
		_, requests, _ := strings.Cut(string(data), "\ncuemux-link {\"protocol\":")
		return strings.Count(requests, "\ncuemux-link {") - strings.Count(requests, `"op":"confirm"`) // which gets no answer
	}
	for i := 0; i < calls && err == nil; i++ {
		_, err = echoingOn(client, "h0")()
	}
	return figure{"round trips for `echo hi` on a host", float64(sent()) / calls, "a call", 1}, err
}
