package shellcmd

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWhichTestsWouldWatchAtATerminal(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"web/package.json": "\ufeff{\r\n" + `"scripts": {"test": "vitest", "unit": "tsc && vitest", "ci": "npm run unit", "loop": "npm run loop",
			"dev": "vite", "tdd": "vitest --watch"}}`,
		"web/run-tests.sh": "#!/bin/sh\nnpx vitest\n",
		"test-login.sh":    "#!/bin/sh\nread -p 'Name: ' name\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]bool{
		"npm test":                           false,
		"cd web && npm t":                    true,
		"pnpm -r test 2>&1 | tail -20":       true,
		"FOO=1 timeout 60 npx vitest a.ts":   true,
		"./node_modules/.bin/vitest":         true,
		"cd web && npm run ci":               true,
		"cd web; make test":                  true,
		"cd web && ./run-tests.sh":           true,
		"bash -c 'yarn vitest'":              true,
		"cd web && npm run dev":              false,
		"cd web && npm run tdd":              false,
		"cd web && npm run loop":             false,
		"cd web; npm test -- --watch":        false,
		"pnpm add -D vitest":                 false,
		"make test":                          false,
		"./test-login.sh":                    false,
		"rg vitest; echo npm test; npm init": false,
	} {
		if got := WatchesAtATerminal(command, dir); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
