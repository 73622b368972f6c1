package repl

// exitWatch learns nothing on macOS, which tells an exit status to the parent alone.
type exitWatch struct{}

func watchExit(int) exitWatch { return exitWatch{} }

func (exitWatch) status() *int { return nil }

func (exitWatch) close() {}
