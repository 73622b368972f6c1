package kinds

// Kind describes one kind of REPL. Only a name and a prompt are needed.
type Kind struct {
	Name string
	// also lists the other names by which a caller may ask for this kind.
	also []string
	// These are patterns. prompt, debugger and more (which asks for a block's
	// next line) match the prompt alone. One without "^" may follow output that
	// lacks its newline. hint matches what shows after the cursor on an empty line.
	prompt, debugger, more, hint string
	// programs matches the names of the processes that show the prompt, and
	// common the prompts that mean nothing without such a process.
	programs, common string
	// own matches the command line of the language's own REPL, followed by its
	// prompt, where a script in that language could show the same prompt.
	own string
	// ownOnly says that the prompt is another kind's unless own matches.
	ownOnly bool
	// drawn matches the last bytes of a real prompt, where output can imitate its
	// text, and accepted the bytes with which the editor takes a line.
	drawn, accepted string
	// busy is set for a REPL that keeps reading the terminal while it works. It matches the
	// commands that may still be running then.
	busy string
	// resumes matches the commands after which a debugger prompts at once, and
	// stops the output that later ends such a command.
	resumes, stops string
	// failed matches the output of an error, after which the rest of a block stays untyped.
	failed string
	// data matches the prompt for rows of data, which the line editor does not read.
	data string
	// unknownEditor says that nothing is known of the program but its prompt.
	unknownEditor bool
	// plainKeys says that the line editor has no vi mode and cannot quote a key.
	plainKeys bool
	// edits says that the terminal is raw at the prompt, and silent that
	// neither an empty nor an unfinished line is answered with a prompt.
	edits, silent bool
	// shell says that the prompt may be any text, so the process decides.
	shell bool
	// custom says that the prompt comes from TMUX_REPL_KINDS.
	custom bool
	// generic marks the fallback kind, for REPLs without an entry of their own.
	generic bool
	// adapts says that block can plan for a program that is only [Prompt.Alike].
	adapts bool
	// block plans the typing of a text; without it, one line is typed at each prompt.
	block func(block) Plan
	// unwrap recovers a text from the lines that block had typed.
	unwrap func(typed string) string
}

const (
	pythons    = `python[\d.]*t?|Python|pypy[\d.]*|ipython3?`
	pythonREPL = `^\S+(?: -[XW] \S+| -[^cm ]\S*)*\n|^\S+(?: -\S+)* -[a-zA-Z]*i\s| -m (?:asyncio|code)\n`
	nodes      = `node|nodejs`
	// viMode is what readline puts before a prompt under show-mode-in-prompt.
	viMode       = `(?:\((?:ins|cmd)\)|^@)?`
	irbPrompt    = `^irb(?:#\d+)?\(.*\):\d+`
	lispPrompt   = `^(?:[*?]|[\w.:/+*%-]*(?:\(\d+\)|\[\d+\])?>) `
	lispDebugger = `^(?:\d+(?:\[\d+)?\]+|\d+ >|[\w.:/+*%-]*>>+|Break \d+ \[\d+\]>) `
	// zsh names what is open, as in "for then> ".
	shellMore = `^(?: ?(?:for|foreach|while|until|repeat|select|if|then|else|elif|elif-then|math|cond|cmdor|cmdand|` +
		`pipe|errpipe|case|function|subsh|cursh|array|d?quote|bquote|cmdsubst|mathsubst|heredocd?|brace|braceparam|always))*> `
)

var posixShells = []string{"sh", "bash", "zsh"}

// builtIn is the table of kinds. Of two that match, the earlier wins.
func builtIn() []*Kind {
	return []*Kind{
		{
			Name: "python", prompt: viMode + `>>> `, more: `^` + viMode + `\.\.\. `, programs: pythons, own: pythonREPL, edits: true,
			failed: `(?m)^ +File "<(?:console|stdin|input)[^"]*>", line \d+`, adapts: true, block: pythonBlock, unwrap: unwrapPython,
		},
		{
			Name: "ptpython", also: []string{"python"}, prompt: `>>> `, more: `^\.\.\. `, programs: pythons + `|ptpython3?`, own: `\bptpython3?\s`, ownOnly: true,
			edits: true, failed: `(?m)^Traceback \(most recent call last\):$`, block: ptpythonBlock, unwrap: unwrapPython,
		},
		{Name: "ipython", prompt: `^(?:\[\w+\] )?In \[\d+\]: `, more: `^ +\.\.\.: `, programs: pythons, edits: true, block: pastedPython},
		{Name: "pdb", also: []string{"ipdb"}, debugger: viMode + `\(+Pdb\+*\)+ |^ipdb> `, more: `^` + viMode + `(?:\(com\)|\.\.\. *) `, programs: pythons},
		{
			Name: "node", prompt: `^> `, more: `^(?:\.{3,}|\|) `, programs: nodes, common: `.`, own: `^\S+(?: -r \S+| -\S+)*\n`, plainKeys: true,
			drawn: `\x1b\[\d+G$`, accepted: `\r\r\n`, busy: `\bawait\b`, edits: true, block: nodeBlock, unwrap: unwrapNode,
		},
		{
			Name: "irb", prompt: irbPrompt + `(?::0)?> |^>> `, more: irbPrompt + `(?::\d+)?\S |^[?"'/\]` + "`" + `]> `,
			programs: `irb|ruby[\d.]*`, common: `^.> `, own: `\birb\b`,
			accepted: `\x1b\[1G\x1b\[1G\x1b\[1[BS]\x1b\[1G\x1b\[K\x1b\[1G`, block: rubyBlock, unwrap: unwrapRuby,
		},
		{Name: "iex", prompt: `^(?:iex|pry)(?:\(\S+\)\d*)?> `, more: `^\.\.\.(?:\(\S+\)\d*)?> `, programs: `beam.*`, busy: `.`, plainKeys: true, block: elixirBlock, unwrap: unwrapElixir},
		{Name: "gdb", debugger: viMode + `\(gdb\) `, more: `^` + viMode + ` *>`, programs: `.*gdb.*`, edits: true},
		{
			Name: "lldb", debugger: `\(lldb\) `, more: `^(?: *\d+:|>) `, programs: `lldb[\d.-]*`, edits: true,
			resumes: `^\s*(?:r|run|c|cont|continue|n|next|ni|s|step|si|finish|pr\w* +(?:la|c)\w*|th\w* +(?:step|until|c)\S*)(?:\s|$)`,
			stops:   `Process \d+ (?:stopped|exited)|error: `, failed: `(?m)^error: `,
		},
		{
			Name: "sqlite", also: []string{"sqlite3"}, prompt: viMode + `sqlite> `, more: `^` + viMode + `.{0,4}\.\.\.> `, programs: `sqlite3?`,
			failed: `(?m)^(?:Parse error|Runtime error|Error)(?: near line \d+)?: `,
		},
		{
			Name: "psql", prompt: `^` + viMode + `[\w.@-]+[=^!][*!?]?[#>] `, more: `^` + viMode + `[\w.@-]+[-*'"$(][*!?]?[#>] |^>> `,
			data: `^>> `, programs: `psql`, failed: `(?m)^(?:ERROR|FATAL):  |^invalid command \\`,
		},
		{Name: "goose", prompt: `^(?:\( O\)>|🪿|>) `, hint: `Enter to send`, programs: `goose`, common: `^>`, edits: true, block: pastedBlock},
		{Name: "sbcl", also: []string{"lisp"}, prompt: lispPrompt, debugger: lispDebugger, programs: `sbcl`, common: `.`, silent: true, block: lispBlock},
		{Name: "lisp", prompt: lispPrompt, debugger: lispDebugger, programs: `ecl|ccl.*|[ld]x86cl.*|armcl.*|clisp|lisp.*`, common: `.`, silent: true, block: lispBlock},
		{Name: "bash", also: posixShells, more: shellMore, programs: `r?bash`, shell: true, block: shellBlock, unwrap: unwrapShell},
		{Name: "zsh", also: posixShells, more: shellMore, programs: `zsh[\d.-]*`, shell: true, block: zshBlock, unwrap: unwrapShell},
		{Name: "fish", more: `^ +$`, programs: `fish`, shell: true, block: fishBlock},
		{Name: "sh", also: posixShells, more: shellMore, programs: `sh|dash|ash|m?ksh`, shell: true, block: shellBlock, unwrap: unwrapShell},
		{Name: "shell", programs: `t?csh|nu|pwsh|elvish`, shell: true, unknownEditor: true},
		// The errors are those of mysql and redis-cli.
		{Name: "generic", more: genericMore, generic: true, unknownEditor: true, failed: `(?m)^(?:ERROR \d+ \(\w+\)|\(error\) )`},
	}
}
