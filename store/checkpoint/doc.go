// Package checkpoint records what commands change in a project, and puts it back.
//
//	checkpoints/objects/HASH             file contents, shared by all projects
//	checkpoints/projects/KEY/index       the project as it was last seen
//	checkpoints/projects/KEY/running/ID  a command that may be writing now
//	checkpoints/undoing/KEY              the journal of an undo under way
//	tasks/ID/changes.json                each path that a task changed, before and after
//
// A scan compares the project with its index, and copies what is new. There is one
// before a command and one after. What a scan finds goes to the records of the
// commands that ran since the last one, so no whole snapshot is ever kept.
//
// The promises:
//
//   - Only [Store.Undo] writes in a project, and nothing writes in a .git folder.
//   - An undo replaces only what is as the command left it, keeps a copy of that,
//     and follows no link.
//   - An undo that fails is rolled back. One that is killed is rolled back or
//     finished by whoever next locks the project, or calls [Store.Recover].
//
// Read recording.go, then undo.go.
package checkpoint
