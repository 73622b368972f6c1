// Package kinds knows each kind of REPL: how to recognise its prompt, how to
// type a block so that it runs as from a file, and which part of what then
// appears is output. Like package prompts it is pure.
//
// A kind is one entry in table.go. [Set.Recognise] says which prompt a terminal
// shows, [Prompt.Plan] what to type there, and [Output] what came of it.
package kinds
