// Package shellcmd reads command lines without running them.
//
// Every function is pure, takes any text (zsh that the parser does not know,
// broken quoting, binary data) and needs time in proportion to its length.
//
//   - [Pattern] says which commands count as the same one. In doubt it keeps two
//     commands apart.
//   - [Redact] hides secrets. In doubt it hides.
//   - [SearchesStdin] finds a search program that would wait on an open stdin.
package shellcmd
