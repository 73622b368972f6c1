package proc

import (
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// usageOf reads the process's own clock, which counts nanoseconds where /proc counts ticks. If the
// kernel does not count writes, all CPU time counts as writing.
func usageOf(pid int) (ran, wrote uint64, err error) {
	const schedulerClock = 2
	var used unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used); err != nil {
		return 0, 0, err
	}
	ran = uint64(used.Nano())
	counters, _ := readProc(pid, "io")
	_, value, _ := strings.Cut(string(counters), "\nwrite_bytes: ")
	value, _, _ = strings.Cut(value, "\n")
	if wrote, unknown := strconv.ParseUint(value, 10, 64); unknown == nil {
		return ran, wrote, nil
	}
	return ran, ran, nil
}
