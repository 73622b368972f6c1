package orchestrator

import "sync"

// guardState is what a server remembers between the calls that it checks.
type guardState struct {
	mu sync.Mutex // guards all below
	// asked holds the task that shows each question about typing or a worker.
	asked map[string]*Task
	// lines holds what has been typed into each terminal and has not run yet.
	lines map[string]string
}
