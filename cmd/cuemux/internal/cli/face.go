package cli

import "cuemux/orchestrator"

// face names the commands that errors and notes may recommend to a person.
var face = orchestrator.Face{
	Run: "`cuemux run`", Poll: "`cuemux logs`", Send: "`cuemux send`", Read: "`cuemux logs`", Kill: "`cuemux kill`",
	ListTasks: "`cuemux ls`", Health: "`cuemux doctor`", ListTabs: "`cuemux tabs`", Dispatch: "`cuemux dispatch`",
	OptionPrefix: "--",
}
