package proc

import (
	"bytes"
	"encoding/binary"
)

// The size of macOS's struct kinfo_proc and the offsets of its fields, the same
// on both architectures. proc_darwin.go does not compile if they are wrong.
const (
	kinfoSize     = 648
	kinfoStarted  = 0
	kinfoState    = 36
	kinfoPID      = 40
	kinfoName     = 243
	kinfoParent   = 560
	kinfoGroup    = 564
	kinfoTTY      = 572
	kinfoTTYGroup = 576
)

// parseKinfo reads one row of macOS's process table. It is built on every
// system so that tests reach it.
func parseKinfo(row *[kinfoSize]byte) Process {
	const sleeping, stopped, zombie, noDevice, nameSize = 3, 4, 5, -1, 17 // sys/proc.h
	number := func(at int) int { return int(int32(binary.LittleEndian.Uint32(row[at:]))) }
	name, _, _ := bytes.Cut(row[kinfoName:kinfoName+nameSize], []byte{0})
	p := Process{
		PID: number(kinfoPID), Parent: number(kinfoParent), Group: number(kinfoGroup), Name: string(name),
		Started: binary.LittleEndian.Uint64(row[kinfoStarted:])*1e6 + uint64(number(kinfoStarted+8)),
	}
	if device := number(kinfoTTY); device != noDevice {
		p.TTY, p.Foreground = uint64(device), number(kinfoTTYGroup)
	}
	switch row[kinfoState] {
	case sleeping:
		p.State = Sleeping
	case stopped:
		p.State = Stopped
	case zombie:
		p.State = Zombie
	}
	return p
}
