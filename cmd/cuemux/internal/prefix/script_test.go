package prefix

import (
	"strings"
	"testing"
)

const preamble = `source /h/snapshot-zsh-a.sh 2>/dev/null || true && eval 'setopt x' && { 'eval' 'a'"'"'' 2>/dev/null || :; } && eval `

func TestKnownScripts(t *testing.T) {
	for tail, want := range map[string]script{
		`pwd < /dev/null && pwd -P >| /tmp/claude-1-cwd`:          {"pwd", false},
		"'cat <<E\n$x\nE' && pwd -P >| '/t m p/claude-1-cwd'":     {"cat <<E\n$x\nE", true},
		`'echo '"'"'a'"'"' \\' < /dev/null && pwd -P >| /f`:       {`echo 'a' \\`, false},
		`"echo 'a' \$x \"b\" \n" < /dev/null && pwd -P >| /f`:     {`echo 'a' $x "b" \n`, false},
		`'a && eval b && pwd -P >| c' && pwd -P >| /f`:            {"a && eval b && pwd -P >| c", true},
		`'a && eval '"'"'b'"'"'' < /dev/null && pwd -P >| /é/cwd`: {"a && eval 'b'", false},
	} {
		if got, known := parseScript(preamble + tail); !known || got != want {
			t.Errorf("%s: %+v, %t", tail, got, known)
		}
	}
}

func TestUnknownScripts(t *testing.T) {
	for _, tail := range []string{
		``, `ls`, `'ls && pwd -P >| /f`, `"$x" && pwd -P >| /f`, `$'ls' && pwd -P >| /f`, `ls -l && pwd -P >| /f`, `'' && pwd -P >| /f`,
		`ls && pwd -P >| /f; rm x`, `ls && pwd -P >| /f && rm x`, `ls;rm && pwd -P >| /f`, `ls && pwd -P >| `, `ls > x && pwd -P >| /f`,
		`'echo ` + ownProbe + `' && pwd -P >| /f`,
	} {
		if got, known := parseScript(preamble + tail); known {
			t.Errorf("%s was read as %+v", tail, got)
		}
	}
}

// Whatever the model writes, it comes back out of Claude Code's quoting.
func FuzzParseScript(f *testing.F) {
	f.Add("x' && eval 'y' && pwd -P >| /f")
	f.Fuzz(func(t *testing.T, command string) {
		got, known := parseScript(preamble + "'" + strings.ReplaceAll(command, "'", `'"'"'`) + "' && pwd -P >| /f")
		if got.command != command || !known && strings.TrimSpace(command) != "" && !strings.Contains(command, ownProbe) {
			t.Errorf("%q was read as %+v, %t", command, got, known)
		}
	})
}
