package entry

// takeTerminal has nothing to do: sandbox-exec replaces itself with this
// process, which therefore leads the foreground group already.
func takeTerminal() {}
