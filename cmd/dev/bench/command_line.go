package main

// echoByCommandLine has the limit that 10 ms more makes of a shell that takes 1 ms.
// The first two runs, which open their own windows, do not move the median.
func echoByCommandLine() comparison {
	return comparison{
		work: "`cuemux run -- 'echo hi'`, 80 ms apart", against: "`bash -c`", limit: 11, aim: 6, rounds: 60, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			return l.running("hi\n", l.binary, "run", "--", "echo hi"), l.bareEcho(), nil
		},
	}
}
