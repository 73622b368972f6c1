package mcpserver

import "cuemux/orchestrator/api"

// faceOf names the tools that errors and notes may recommend: only those on
// offer, so that no hint leads to a call that fails.
func faceOf(offered map[string]anyTool) api.Face {
	name := func(t anyTool) string {
		if offered[t.toolName()] == nil {
			return ""
		}
		return t.toolName()
	}
	return api.Face{
		Run: name(zshTool), Poll: name(pollTool), Send: name(sendTool), Read: name(readTool), Kill: name(killTool),
		ListTasks: name(tasksTool), ResetCircuit: name(neverhangResetTool), Health: name(healthTool),
		Execute: name(executeTool), LastCommand: name(lastCommandTool),
		ListTabs: name(tabsListTool), Peek: name(tabsPeekTool), Search: name(tabsSearchTool),
		Dispatch: name(tabsDispatchTool), Press: name(tabsKeystrokeTool), WaitTabs: name(tabsWaitTool),
		Undo:  name(undoTool),
		Spawn: name(tabsSpawnTool), Close: name(tabsCloseTool),
	}
}
