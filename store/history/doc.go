// Package history keeps finished runs and NEVERHANG's circuits in one bbolt
// file, which any number of processes share.
//
//   - The file is open only for the length of one [DB.View] or [DB.Update].
//   - An update is whole or absent after a crash or a power cut.
//   - A file that is cut short or overwritten is renamed to FILE.damaged-TIME,
//     never deleted, and a new one begins.
//   - A file of a newer format, another program's bbolt file and zsh-tool's
//     SQLite file are never changed.
//
// Two small files beside it let a command start without the database's lock:
// FILE.circuits is a copy of the circuits, and FILE.trials says which task
// holds the trial of a half-open one. Either may be deleted at any time.
//
// Read db.go first; format.go describes the layout.
package history
