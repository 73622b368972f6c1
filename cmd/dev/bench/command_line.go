package main

// commandLineCost measures what `cuemux run` adds to a command. The first two runs,
// which open their own windows, do not move the median.
func commandLineCost(l *lab) ([]figure, error) {
	medians, err := comparison{rounds: 60, gap: settle}.interleave(l.running("hi\n", l.binary, "run", "--", "echo hi"), l.bareEcho())
	if err != nil {
		return nil, err
	}
	return []figure{{"time that `cuemux run` adds to `bash -c`", milliseconds(medians[0] - medians[1]), "ms", 10}}, nil
}
