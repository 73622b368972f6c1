package main

// footprint has no figures: they come from Linux's /proc.
func footprint(*lab) ([]figure, error) { return nil, nil }
