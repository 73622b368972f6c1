package advice

import "context"

// Face holds one front end's name for each action, such as "zsh_poll" or
// "`cuemux logs`". It leaves out the actions that it does not offer.
type Face struct {
	Run, Poll, Send, Read, Kill, ListTasks, ResetCircuit, Health string
	Execute, LastCommand                                         string
	ListTabs, Peek, Search, Dispatch, Press, WaitTabs            string
	Spawn, Close                                                 string
	Undo                                                         string
	// OptionPrefix stands before an argument's name: "--" on the command line.
	OptionPrefix string
}

type faceKey struct{}

// WithFace returns a context whose calls are worded for this face.
func WithFace(ctx context.Context, face Face) context.Context {
	return context.WithValue(ctx, faceKey{}, face)
}

// Action is something that a caller can do next. It returns a face's name for it.
type Action func(Face) string

// The actions on tasks, on REPLs and on tabs.
var (
	Run          Action = func(f Face) string { return f.Run }
	Poll         Action = func(f Face) string { return f.Poll }
	Send         Action = func(f Face) string { return f.Send }
	Read         Action = func(f Face) string { return f.Read }
	Kill         Action = func(f Face) string { return f.Kill }
	ListTasks    Action = func(f Face) string { return f.ListTasks }
	ResetCircuit Action = func(f Face) string { return f.ResetCircuit }
	Undo         Action = func(f Face) string { return f.Undo }
	Health       Action = func(f Face) string { return f.Health }

	Execute     Action = func(f Face) string { return f.Execute }
	LastCommand Action = func(f Face) string { return f.LastCommand }

	ListTabs Action = func(f Face) string { return f.ListTabs }
	Peek     Action = func(f Face) string { return f.Peek }
	Search   Action = func(f Face) string { return f.Search }
	Dispatch Action = func(f Face) string { return f.Dispatch }
	Press    Action = func(f Face) string { return f.Press }
	WaitTabs Action = func(f Face) string { return f.WaitTabs }
	Spawn    Action = func(f Face) string { return f.Spawn }
	Close    Action = func(f Face) string { return f.Close }
)

// SpawnTool is [Spawn] for a step that gives a tool's arguments, which the command line words otherwise.
var SpawnTool Action = func(f Face) string {
	if f.OptionPrefix != "" {
		return ""
	}
	return f.Spawn
}

// Option names an argument that every face has, such as force.
func Option(name string) Action { return func(f Face) string { return f.OptionPrefix + name } }
