package proc

// Usage returns two numbers for the processes below pid. work changes whenever one
// of them runs, however briefly, and writes when one writes to a disk, starts or
// ends. Both are 0 if there is no process, or one cannot be read.
func Usage(pid int) (work, writes uint64) {
	for _, p := range Descendants(pid) {
		ran, wrote, err := usageOf(p.PID)
		if err != nil {
			return 0, 0
		}
		work, writes = work+ran+1, writes+wrote+uint64(p.PID)<<32
	}
	return work, writes
}
