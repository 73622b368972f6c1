package proc

// Use is what a set of processes does with the machine.
type Use struct {
	// Listens means that one of them listens on a TCP port, and Watches that one
	// has asked the kernel for changes of files. macOS does not tell the latter.
	Listens, Watches bool
}

// UseOf reads the descriptors of the processes. It leaves out another user's.
func UseOf(processes []Process) Use { return useOf(processes) }

// ProcessorTime returns a number that changes whenever one of the processes has
// used the processor, or one has come or gone. Its unit is the system's.
func ProcessorTime(processes []Process) (sum uint64, err error) {
	for _, p := range processes {
		used, failed := processorTime(p.PID)
		if failed != nil {
			err = failed
		}
		sum += used + p.Started
	}
	return sum, err
}
