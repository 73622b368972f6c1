package rules

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"cuemux/panes/shell"
)

// forms wrap a command, as shell text (TEXT) or as one quoted word (WORD). Each runs it.
var forms = []string{
	"true && TEXT", "false || TEXT", "true; TEXT", "true\nTEXT", "{ TEXT\n} | cat", "true | { TEXT\n}", "( TEXT\n)", "{ TEXT\n} & wait",
	"echo \"$( TEXT\n)\"", "x=$( TEXT\n); echo $x", "if true; then TEXT\nfi", "for i in 1; do TEXT\ndone", "case a in a) TEXT\n;; esac",
	"fDEPTH() { TEXT\n}; fDEPTH", "eval WORD", "sh -c WORD", "bash -ec WORD", "zsh -fc WORD", "env A=1 sh -c WORD", "nice -n 1 sh -c WORD",
	"printf '%s\\n' WORD | sh", "sh <<'EDEPTH'\nTEXT\nEDEPTH", "vDEPTH=WORD; eval \"$vDEPTH\"", "echo x | xargs sh -c WORD",
	"find . -prune -exec sh -c WORD ';'", "( trap WORD EXIT; true )",
}

var (
	prefixes  = []string{"", "", "env ", "env -u X A=b ", "nice ", "nohup ", "command ", "A=1 "}
	programs  = []string{"danger", "./danger", `"danger"`, `d\anger`, "dan'ger'", `"$PWD"/danger`}
	arguments = []string{" go", `  "go" now`, " -v go", " g\\o", " \\\n go"}
)

func wrapped(random *rand.Rand) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	text := pick(prefixes) + pick(programs) + pick(arguments)
	for depth := range random.IntN(5) {
		text = strings.NewReplacer("TEXT", text, "WORD", shell.Quote(text), "DEPTH", string(rune('0'+depth))).Replace(pick(forms))
	}
	return text
}

// The same text with another verb must pass, or denying everything would do. A
// sample really runs, which shows that the forms are what they claim to be.
func TestNoWrappingHidesADeniedCommand(t *testing.T) {
	const cases, reallyRun = 5000, 60
	denied, other := ours(t, []string{"danger go *"}, nil), ours(t, []string{"danger stop *"}, nil)
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/danger", []byte("#!/bin/sh\necho ran\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(17, 1))
	for i := 0; i < cases && !t.Failed(); i++ {
		text := wrapped(random)
		expect(t, denied, Deny, text)
		expect(t, other, Pass, text)
		if i < reallyRun {
			zsh := exec.Command("zsh", "-fc", text)
			zsh.Dir, zsh.Env = dir, []string{"HOME=" + dir, "PATH=" + dir + ":" + os.Getenv("PATH")}
			if out, err := zsh.CombinedOutput(); string(out) != "ran\n" {
				t.Errorf("%q printed %q: %v", text, out, err)
			}
		}
	}
}
