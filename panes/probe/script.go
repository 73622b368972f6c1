package probe

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuemux/panes/proc"
	launch "cuemux/panes/shell"
	"cuemux/prompts"
)

// stallTime is longer than the usual gap between two programs of a script.
const stallTime = time.Second

// script is what is known of the text that one shell runs.
type script struct {
	shell proc.Identity
	args  []string
	reads prompts.Reads
	// since is the time of the first of the consecutive probes that found this shell.
	since time.Time
}

// readsOf counts the uses of read in a shell's script. On a pipe, `read -s`
// changes no mode and shows no prompt, so nothing else gives it away.
func (p *Probe) readsOf(process proc.Process) prompts.Reads {
	args := proc.Args(process.PID) // A script's process has the script's name.
	if len(args) == 0 || !prompts.IsShell(filepath.Base(args[0])) {
		p.script = script{}
		return prompts.Reads{}
	}
	// The count is made again after an exec, which keeps the identity.
	if shell := process.Identity(); shell != p.script.shell || !slices.Equal(args, p.script.args) {
		text := p.target.Command
		if !launch.HidesCommand(args) {
			text = scriptText(cmp.Or(proc.Folder(process.PID), p.target.Dir), args)
		}
		p.script = script{shell: shell, args: args, reads: prompts.CountReads(text)}
	}
	if p.script.since.IsZero() {
		p.script.since = time.Now()
	}
	return p.script.reads
}

// scriptText returns the argument of -c, or the start of the script's file.
func scriptText(folder string, args []string) string {
	const most = 256 << 10
	inline := false
	for _, arg := range args[1:] {
		switch {
		case strings.HasPrefix(arg, "-"):
			inline = inline || !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
			continue
		case inline:
			return arg
		case !filepath.IsAbs(arg):
			arg = folder + "/" + arg
		}
		// Reading anything but a file, such as <(curl …), would take the shell's text.
		if info, err := os.Stat(arg); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		file, err := os.Open(arg)
		if err != nil {
			return ""
		}
		defer file.Close()
		text, _ := io.ReadAll(io.LimitReader(file, most))
		return string(text)
	}
	return ""
}
