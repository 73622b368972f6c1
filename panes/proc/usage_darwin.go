package proc

// usageOf counts all CPU time as writing, since macOS counts writes only once they reach the disk.
func usageOf(pid int) (ran, wrote uint64, err error) {
	ran, err = processorTime(pid)
	return ran, ran, err
}
