package repl

import (
	"strings"
	"testing"

	"cuemux/orchestrator/api"
)

func TestADeathIsToldFromAnOrderlyEnd(t *testing.T) {
	for name, c := range map[string]struct {
		departure
		want string
	}{
		"a signal":                  {departure{text: "f()", status: new(139)}, "SIGSEGV"},
		"a crash on the way out":    {departure{text: "exit()", status: new(134)}, "SIGABRT"},
		"a status":                  {departure{text: "sys.exit(3)", status: new(3)}, "status 3"},
		"success":                   {departure{text: "main()", status: new(0)}, ""},
		"the last command's status": {departure{text: "exit", status: new(130)}, ""},
		"sqlite after an error":     {departure{text: "select x;\n.quit", status: new(1)}, ""},
		"a Lisp, with no status":    {departure{text: "(sb-ext:exit)"}, ""},
		"psql, with no status":      {departure{text: `\q`}, ""},
		"no status and no request":  {departure{text: "x = exit_code()"}, "not known"},
		"a killed task":             {departure{text: "f()", ender: "a person ended it"}, "a person"},
		"a remote shell's word":     {departure{text: "f()", output: "a\nSegmentation fault (core dumped)", shellIsBack: true}, "Segmentation"},
		"a remote shell's silence":  {departure{text: "f()", output: "killed 3 rows\ndone", shellIsBack: true}, ""},
	} {
		if got := c.failure(); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOmittedErrorsStandAboveTheOutput(t *testing.T) {
	r := Result{Status: "ok", Output: "0 errors\nTraceback (most recent call last):\n  File x\nKeyError: 1\nnoise\n  indented\na\nb"}
	got := r.fitted(2, api.Caller{}).Executed()
	if !strings.Contains(*got.Output, "2:Traceback (most recent call last):\n3:  File x\n4:KeyError: 1\n") || !strings.HasSuffix(*got.Output, "…\na\nb") {
		t.Errorf("got %q, without %d lines", *got.Output, got.OmittedLines)
	}
}
