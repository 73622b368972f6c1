package shellcmd

import (
	"strings"
	"testing"
)

// patternGroups hold commands of one pattern each. No two groups share one.
var patternGroups = [][]string{
	{"sleep 5", "sleep  9", " sleep\t0.25 # wait\n", "sleep 30s", "sleep \\\n 1;"},
	{"sleep 5; ls", "sleep 1\n\nls", "sleep 2;ls"},
	{"sleep 5 && ls", "sleep 1&&\n  ls"},
	{"git status", `git "status"`},
	{"git push", "git 'push'"},
	{`git commit -m "one"`, "git commit -m 'two 2'", `git commit -m "$three"`},
	{"npm run test", "npm run 'test'"},
	{`npm run "test:watch"`},
	{"go test -count=1", "go test -count=5"},
	{"make -j8", "make -j16"},
	{"head -20 a.txt", "head -5 a.txt"},
	{"head -20 b.txt"},
	{"curl localhost:8080/items/7", "curl localhost:3000/items/12"},
	{"pytest test_1.py"}, {"pytest test_2.py"},
	{"./step-1.sh"}, {"./step-2.sh"}, {`"./a b"`}, {`"./c d"`},
	{"bash step-1.sh 1", "bash step-1.sh 2"}, {"bash step-2.sh 1"},
	{`python3 run.py "a"`, `python3 run.py "b"`},
	{"python3 -c 'print(1)'", "python3  -c  'print(1)'"}, {"python3 -c 'print(2)'"},
	{"python3 -c'a'"}, {"python3 -c'b'"},
	{"timeout 5 uv run python -c 'a'", "timeout 9 uv run python -c 'a'"}, {"timeout 5 uv run python -c 'b'"},
	{"node -p 'a'"}, {"node -p 'b'"}, {"tool --eval='a'"}, {"tool --eval='b'"},
	{"perl -ne 'a'"}, {"perl -ne 'b'"},
	{"awk -F , '{a}'"}, {"awk -F , '{b}'"},
	{"grep -e 'a' f", "grep -e 'b' f"},
	{"ssh host 'sleep 5'"}, {"ssh host 'sleep 9'"}, {"ssh host sleep 5"}, {"ssh host sleep 9"},
	{"docker exec c sleep 5"}, {"docker exec c sleep 9"},
	{"sqlite3 db 'select 1'"}, {"sqlite3 db 'select 2'"},
	{"python3 <<E\nprint(1)\nE"}, {"python3 <<E\nprint(2)\nE"}, {"python3 <<E\n print(2)\nE"},
	{"sh <<<'a'"}, {"sh <<<'b'"},
	{"echo 'a' | sh"}, {"echo 'b' | sh"},
	{"echo 'a' | wc", "echo 'b'|wc"},
	{"job='a'; eval $job"}, {"job='b'; eval $job"},
	{"N=1 NAME='a' run", "N=2 NAME='b' run"},
	{`echo "a $(sleep 1)"`, `echo "b $(sleep 2) c"`}, {`echo "a $(date)"`},
	{"for i in {1..3}; do sleep $i; done", "for i in {1..50}\ndo\n  sleep $i\ndone"},
	{"run >&2"}, {"run >&1"},
	{"TOKEN=abc deploy", "TOKEN=xyz deploy"},
	{"foreach i (a b) sleep 5; end }", "foreach  i (a b)  sleep 9; end }"},
	{"foreach i (a b) sh -c 'sleep 5'; end }"}, {"foreach i (a b) sh -c 'sleep 9'; end }"},
	{`echo "half`}, {`echo "other half`},
	{strings.Repeat("x ", parseLimit) + "a"}, {strings.Repeat("x ", parseLimit) + "b"},
}

func TestPattern(t *testing.T) {
	t.Parallel()
	owners := map[string]string{}
	for _, group := range patternGroups {
		pattern := Pattern(group[0])
		if other, taken := owners[pattern]; taken {
			t.Errorf("%.80q and %.80q share the pattern %.80q", other, group[0], pattern)
		}
		owners[pattern] = group[0]
		for _, command := range group[1:] {
			if got := Pattern(command); got != pattern {
				t.Errorf("%q has the pattern %q, but %q has %q", command, got, group[0], pattern)
			}
		}
	}
}

func TestPatternReadsLikeTheCommand(t *testing.T) {
	t.Parallel()
	got := Pattern("TOKEN=abc  curl -m 5 -d 'x' https://me:pw@example.com|head -3")
	if want := `TOKEN=*** curl -m N -d "" https://me:***@example.com | head -N`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzCommand(f *testing.F) {
	for _, marked := range secretCases {
		f.Add(unmarked(marked))
	}
	for _, group := range patternGroups {
		f.Add(group[0][:min(len(group[0]), 200)])
	}
	f.Fuzz(func(t *testing.T, command string) {
		Read(command, Known{})
		if redacted := Redact(command); redacted != command && !strings.Contains(redacted, hidden) {
			t.Errorf("%q changed without a mark: %q", command, redacted)
		}
		const token = "ghp_0123456789abcdefghij"
		if pattern := Pattern(command + " " + token); strings.Contains(pattern, token) && !strings.Contains(command, token) {
			t.Errorf("the pattern %q holds the token", pattern)
		}
	})
}

func BenchmarkCommand(b *testing.B) {
	const large = 8 << 20
	for name, command := range map[string]string{
		"plain":  "echo hi",
		"usual":  `cd src && rg -n "needle" | head -20`,
		"source": strings.Repeat("\tif err := run(ctx, name); err != nil { return rg }\n", large/52),
		"nested": "rg " + strings.Repeat("$(", large/2),
		"names":  strings.Repeat("token=$(", large/8),
		"quotes": strings.Repeat(`token="$(`, large/9),
		"echoes": strings.Repeat("echo a://", large/9),
	} {
		for function, run := range map[string]func(){
			"Redact":  func() { Redact(command) },
			"Pattern": func() { Pattern(command) },
			"Read":    func() { Read(command, Known{}) },
		} {
			b.Run(function+"/"+name, func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}
