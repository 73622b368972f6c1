package main

import (
	"os"
	"regexp"

	"cuemux/cmd/internal/mcpclient"
)

var jobFiles = map[string]string{
	"go.mod":      "module demo\n\ngo 1.22\n",
	"sum.go":      "package demo\n\nfunc Sum(a, b int) int { return a - b }\n",
	"sum_test.go": "package demo\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif got := Sum(2, 2); got != 4 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n",
}

// modelCost counts what a model reads: the tools, and the replies to a piece of
// real work. That is a build, a failing test, a dev server and a REPL.
func modelCost(l *lab) ([]figure, error) {
	for name, content := range jobFiles {
		if err := os.WriteFile(l.Work+"/"+name, []byte(content), 0o644); err != nil {
			return nil, err
		}
	}
	d, err := l.drive(l.binary + " serve")
	if err != nil {
		return nil, err
	}
	do := func(want, tool string, arguments args) (text string) {
		if err == nil {
			if text, err = d.call(tool, arguments); err == nil {
				err = lacking(tool, text, []string{want})
			}
		}
		return text
	}
	python := "PATH=/usr/bin:$PATH; python3"
	do("exit=0", "zsh", args{"command": "go build ./...", "yield_after": 120})
	do("got 0", "zsh", args{"command": "go test ./...", "yield_after": 120})
	server := do("RUNNING", "zsh", args{"command": python + " -u -m http.server -b 127.0.0.1 0", "background": true, "wait_for": `http://\S+/`})
	address := regexp.MustCompile(`http://127\S+/`).FindString(server)
	do("200", "zsh", args{"command": python + ` -c 'import urllib.request as r; print(r.urlopen("` + address + `go.mod").status)'`})
	do("true", "zsh_kill", args{"task_id": mcpclient.ParseReply(server).ID})
	repl := mcpclient.ParseReply(do("waiting=repl", "zsh", args{"command": python + " -q", "pty": true, "background": true})).ID
	do("42", "execute_command", args{"pane": repl, "command": "def double(x):\n    return 2 * x\n\ndouble(21)"})
	do("completed", "zsh_send", args{"task_id": repl, "eof": true, "wait": 10})
	return []figure{
		{"tools/list", float64(d.toolsBytes), "bytes", 16 << 10},
		{"build, failing test, dev server, REPL", float64(d.calls), "calls", 0},
		{"the replies to those", float64(d.replyBytes), "bytes", 0},
	}, err
}
