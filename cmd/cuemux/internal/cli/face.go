package cli

import "cuemux/orchestrator/api"

// personsCall is the call of a person on the command line.
var personsCall = api.Call{Name: "command line", Face: face}

// face names the commands that errors and notes may recommend to a person.
var face = api.Face{
	Run: "`cuemux run`", Poll: "`cuemux logs`", Send: "`cuemux send`", Read: "`cuemux logs`", Kill: "`cuemux kill`",
	ListTasks: "`cuemux ls`", Health: "`cuemux doctor`", ListTabs: "`cuemux tabs`", Dispatch: "`cuemux dispatch`",
	Undo:  "`cuemux undo`",
	Spawn: "`cuemux spawn`", Close: "`cuemux close`", WaitTabs: "`cuemux wait`",
	OptionPrefix: "--",
}
