package install_test

import (
	"regexp"
	"testing"
)

func TestUnderBashOnlyTheLossOfUncommittedWorkGetsALine(t *testing.T) {
	b := withPrefix(t).serve()
	for _, quiet := range []string{
		"echo 1 > a; echo 2 > b; git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm first",
		"echo mine >> a", "echo new > c; rm b", "mv c d",
	} {
		if got := expect(t, b.bash(quiet), 0); got.stdout+got.stderr != "" {
			t.Errorf("%s printed %+v", quiet, got)
		}
	}
	got := expect(t, b.bash("git reset -q --hard; git clean -fdq"), 0)
	line := regexp.MustCompile("^.*uncommitted work was discarded in a, d; `(cuemux undo \\w+)`.*\n$").FindStringSubmatch(got.stdout + got.stderr)
	if line == nil {
		t.Fatalf("got %+v", got)
	}
	expect(t, b.bash(line[1]+" >/dev/null && cat a d"), 0, "1\nmine\nnew\n")
}
