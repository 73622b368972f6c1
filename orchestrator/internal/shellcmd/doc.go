// Package shellcmd reads command lines without running them.
//
// Every function takes any text: zsh that the parser does not know,
// broken quoting, binary data. A command too long to parse is read in one pass.
//
//   - [Pattern] says which commands count as the same one. In doubt it keeps two
//     commands apart.
//   - [Redact] hides secrets. In doubt it hides.
//   - [Read] tells zsh's code from bash's. In doubt it says bash.
//   - [OnlyChangesShell] finds a command whose effect ends with its shell.
//   - [CommandNames] lists what a command may call.
//   - [Unwrap] finds the command behind a wrapper such as sudo, from the table in wrappers.go.
//   - [Writes] says which files a command writes. In doubt it says any.
//   - [FinalFilter] finds the tail, head or grep that ends a pipeline.
//   - [WatchesAtATerminal] finds test runners that would never end. It alone reads files.
package shellcmd
