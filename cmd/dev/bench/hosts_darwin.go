package main

// hostMemory has no figures: they come from Linux's /proc.
func hostMemory(*lab) ([]figure, error) { return nil, nil }
