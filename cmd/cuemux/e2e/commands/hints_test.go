package commands

import (
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheCommandLinesHintsAreCommandsThatRun(t *testing.T) {
	rig.SkipThroughHost(t, "it uses no server")
	t.Parallel()
	box := rig.New(t)
	hint := func(text, pattern string) []string {
		t.Helper()
		found := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if found == nil {
			t.Fatalf("no hint %s in %s", pattern, text)
		}
		return strings.Fields(found[1])
	}

	reply := commandLine(t, box, 0, "run", "--yield", "1m", "--", "touch made; seq 20000")
	contains(t, reply, "`cuemux undo` can undo it")
	read := hint(reply, "read on with `cuemux (read \\w+ --from-line \\d+)`")
	first := read[3]
	page := commandLine(t, box, 0, read...)
	contains(t, page, first+":"+first+"\n")

	next := hint(page, `go on with (--from-line \d+)`)
	contains(t, commandLine(t, box, 0, "read", read[1], next[0], next[1]), next[1]+":"+next[1]+"\n")
}
