package shellcmd

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/store/textfile"
)

// scriptRunners run a package's scripts or programs, and taskRunners a project's targets.
var (
	scriptRunners = []string{"npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "turbo", "nx", "lerna", "run-s", "run-p", "npm-run-all", "node"}
	taskRunners   = []string{"make", "just", "task", "mise"}
	// setUps are the subcommands that install or create. Their arguments are not scripts, and they
	// may ask questions.
	setUps = []string{"add", "create", "i", "init", "install", "remove", "uninstall", "update"}
)

// WatchesAtATerminal reports whether the command, started in dir, is likely to
// run tests that end by themselves only if stdin is no terminal, as vitest's do.
// It is false where the command asks to watch.
func WatchesAtATerminal(command, dir string) bool {
	const deepest = 4
	return startsTests(command, dir, deepest)
}

func startsTests(text, dir string, depth int) (found bool) {
	mentions := func(name string) bool { return strings.Contains(text, name) }
	if depth == 0 || !mentions("test") && !mentions("check") && !slices.ContainsFunc(scriptRunners, mentions) {
		return false
	}
	withDialect(syntax.LangBash, text, func(file *syntax.File) error {
		for node := range syntax.Preorder(file) {
			call, isCall := node.(*syntax.CallExpr)
			if !isCall {
				continue
			}
			words := unquoted(call.Args)
			if words = words[programIndex(words):]; len(words) == 2 && words[0] == "cd" {
				dir = within(dir, words[1])
			} else if len(words) > 0 && !slices.ContainsFunc(words, asksToWatch) {
				found = found || callStartsTests(words, dir, depth)
			}
		}
		return nil
	})
	return found
}

func asksToWatch(word string) bool {
	return word == "--watch" || word == "--watch=true" || word == "--ui" || word == "watch" || strings.HasSuffix(word, ":watch")
}

func callStartsTests(words []string, dir string, depth int) bool {
	switch program, args := ProgramName(words[0]), words[1:]; {
	case isVitest(program):
		return !slices.Contains(args, "-w") && !slices.Contains(args, "dev")
	case slices.Contains(scriptRunners, program) && len(args) > 0 && !slices.Contains(setUps, args[0]):
		scripts := readPackage(dir).Scripts
		// The scripts of other packages are not read.
		elsewhere := program == "turbo" || program == "nx" || program == "lerna" || slices.ContainsFunc(args, namesPackages)
		return slices.ContainsFunc(args, func(arg string) bool {
			if arg == "t" {
				arg = "test"
			}
			return isVitest(ProgramName(arg)) || elsewhere && namesTests(arg) || startsTests(scripts[arg], dir, depth-1)
		})
	case slices.Contains(taskRunners, program):
		return (slices.ContainsFunc(args, namesTests) || slices.Contains(args, "check")) && readPackage(dir).has("vitest")
	case IsShell(program) && len(args) > 1 && isShortFlag(args[0], "c"):
		return startsTests(args[1], dir, depth-1)
	case IsShell(program) && len(args) > 0:
		return startsTests(textfile.ReadStart(within(dir, args[0]), parseLimit), dir, depth-1)
	case strings.Contains(words[0], "/"):
		return startsTests(textfile.ReadStart(within(dir, words[0]), parseLimit), dir, depth-1)
	}
	return false
}

func isVitest(program string) bool {
	return program == "vitest" || program == "vitest.mjs" || strings.HasPrefix(program, "vitest@")
}

func namesPackages(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return slices.Contains([]string{"-r", "-w", "-ws", "-C", "-F", "--recursive", "--workspace", "--workspaces", "--filter", "--prefix", "--dir", "--cwd", "workspace", "workspaces"}, name)
}

func namesTests(word string) bool { return word == "test" || strings.HasPrefix(word, "test:") }

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

type packageFile struct{ Scripts, Dependencies, DevDependencies map[string]string }

func (p packageFile) has(name string) bool {
	return cmp.Or(p.Dependencies[name], p.DevDependencies[name]) != "" || strings.Contains(p.Scripts["test"], name)
}

// readPackage reads the nearest package.json, as npm does.
func readPackage(dir string) (p packageFile) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if data := textfile.ReadStart(filepath.Join(dir, "package.json"), parseLimit); data != "" {
			_ = json.Unmarshal([]byte(strings.TrimPrefix(data, "\ufeff")), &p) // A broken one runs no tests.
			break
		}
	}
	return p
}
