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
			advice: "Run shell commands with zsh. Never sleep or poll in a loop: every call returns the moment the command ends " +
				"or asks for input, so give yield_after (or zsh_poll's wait) as long as it may take. " +
				"Start a server with background=true and wait_for its ready line. Use session to keep cd, variables or a venv. " +
				"Long output is cut to head and tail; zsh_read searches all of it. " +
				"A person can watch and type in any task's pane: at a password that you do not have, ask them and wait with zsh_poll.",
			tools: []anyTool{
				zshTool, pollTool, sendTool, readTool, killTool, tasksTool, healthTool,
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
