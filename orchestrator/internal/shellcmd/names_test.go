package shellcmd

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestCommandNames(t *testing.T) {
	for command, want := range map[string]string{
		"nvm use 20 && node -v 2>&1 | tail -1": "nvm node tail",
		`A="x y" B=1 ll; if gs; then d; fi`:    "ll gs d",
		"echo $(mkcd a) `up`; time sdk list":   "echo mkcd up sdk",
		"eval 'conda activate x'":              "conda",
	} {
		if got := strings.Join(CommandNames(command), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestOnlyChangesShell(t *testing.T) {
	for _, command := range []string{
		"cd build", "cd", "export A=1 B", "A=1", "cd a && source .venv/bin/activate", "nvm use 20", "conda activate x; unset A", "f() { ls; }", "alias l=ls",
	} {
		if !OnlyChangesShell(command) {
			t.Errorf("%s is taken to do more", command)
		}
	}
	for _, command := range []string{"cd build && make", "export", "export -p", "A=1 make", "source ./build.sh", "nvm ls", "alias", "cd a; pwd", "# note", "export | grep A"} {
		if OnlyChangesShell(command) {
			t.Errorf("%s is taken to do nothing", command)
		}
	}
}

func TestDeepNestingTakesLittleMemory(t *testing.T) {
	for _, opening := range []string{"(", "( ", "$(", "{ ", "$((", "${a:-", "if ", "! ", "[[ ( ", `"$(`, "rg a|"} {
		command := "A=\"1\" rg -f " + ";" + strings.Repeat(opening, 60<<10/len(opening))
		var stack uint64
		done := make(chan struct{})
		go func() {
			defer close(done)
			_, _, _ = Pattern(command), Read(command, Known{}), Redact(command)
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			stack = stats.StackInuse
		}()
		if <-done; stack > 48<<20 {
			t.Errorf("60 KB of %q took %d MB of stack", opening, stack>>20)
		}
	}
}

func FuzzCommandChecks(f *testing.F) {
	f.Add(`A="x y" ll 2>&1 | for path in ${a[0]}; do export -f f; done`)
	f.Fuzz(func(t *testing.T, command string) {
		_, _ = OnlyChangesShell(command), Read(command, Known{})
		if names := CommandNames(command); slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(command, name) }) {
			t.Errorf("%q gave the names %q", command, names)
		}
	})
}
