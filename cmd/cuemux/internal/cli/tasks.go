package cli

import "cuemux/orchestrator"

// withTasks gives a command the same orchestrator that the MCP tools have.
func withTasks(use func(*orchestrator.Tasks) error) error {
	config, err := orchestrator.LoadConfig()
	if err != nil {
		return err
	}
	printNotes(config.Problems)
	tasks := orchestrator.NewTasks(config, false)
	defer tasks.Close()
	return use(tasks)
}
