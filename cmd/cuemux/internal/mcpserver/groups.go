package mcpserver

// group is a set of tools that --tools turns on together, with its part of the
// server's instructions. Clients cut those at 2 KB in all.
type group struct {
	name, advice string
	tools        []anyTool
}

func groups() []group {
	return []group{
		{
			name: "zsh",
			advice: "{opening}One zsh_poll with task_ids waits for several. " +
				"When a reply says that you will be told, you may end your turn: a [cuemux] notice starts the next one. Otherwise wait in a call. " +
				"Start a server with background=true and wait_for or wait_port. Use session to keep cd, variables or a venv. " +
				"A person can type in any task's pane: at a password that you lack, ask them and wait.",
			tools: []anyTool{
				zshTool, pollTool, sendTool, readTool, killTool, undoTool, tasksTool, healthTool,
				alanQueryTool, alanStatsTool, neverhangStatusTool, neverhangResetTool,
			},
		},
		{
			name:   "repl",
			advice: replAdvice,
			tools:  []anyTool{replReadyTool, lastCommandTool, executeTool},
		},
		{
			name:   "tabs",
			advice: tabsAdvice,
			tools: []anyTool{
				pingTool, tabsListTool, tabsPeekTool, tabsSearchTool, tabsDispatchTool, tabsWaitTool,
				tabsKeystrokeTool, tabsFocusTool, tabsSpawnTool, tabsCloseTool,
			},
		},
	}
}
