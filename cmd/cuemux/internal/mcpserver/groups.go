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
			name:   "zsh",
			advice: "",
			tools:  []anyTool{},
		},
		{
			name:   "repl",
			advice: "",
			tools:  []anyTool{},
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
