package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type goPackage struct {
	ImportPath, Dir, Export string
	GoFiles, Imports        []string
}

// product lists the packages of the binary, with the compiler's data on each.
func product(t *testing.T) (packages []goPackage) {
	list := exec.Command("go", "list", "-buildvcs=false", "-deps", "-export", "-json=ImportPath,Dir,Export,GoFiles,Imports", "cuemux/cmd/cuemux")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
	return packages
}

// layers runs from the faces down. A package may import those of its own layer and
// those below. The longest matching path decides its layer.
var layers = [][]string{
	{"cmd"},
	{"orchestrator/hosts"},
	{"orchestrator/notify"},
	{"orchestrator"},
	{"orchestrator/workers"},
	{"orchestrator/conductor"},
	{"orchestrator/repl"},
	{"orchestrator/tasks"},
	{"orchestrator/guard"},
	{"orchestrator/api", "orchestrator/clients", "orchestrator/config", "orchestrator/userenv", "orchestrator/memory", "orchestrator/internal"},
	{"iterm"},
	{"panes"},
	{"store"},
	{"prompts"},
}

func layerOf(path string) (layer int) {
	longest := 0
	for i, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(path+"/", "cuemux/"+folder+"/") && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImportsPointDownwards(t *testing.T) {
	forFaces := []string{"github.com/mark3labs/mcp-go", "github.com/spf13/cobra", "charm.land/"}
	impure := []string{"os", "os/exec", "net", "syscall"}
	for _, p := range product(t) {
		if !strings.HasPrefix(p.ImportPath, "cuemux/") {
			continue
		}
		from := layerOf(p.ImportPath)
		if from == 0 && !strings.HasPrefix(p.ImportPath, "cuemux/cmd/") || strings.HasPrefix(p.ImportPath, "cuemux/cmd/dev") {
			t.Errorf("%s does not belong in the binary", p.ImportPath)
		}
		for _, path := range p.Imports {
			upward := strings.HasPrefix(path, "cuemux/") && layerOf(path) < from
			face := from > 0 && slices.ContainsFunc(forFaces, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
			if upward || face || from == len(layers)-1 && slices.Contains(impure, path) {
				t.Errorf("%s must not import %s", p.ImportPath, path)
			}
		}
	}
}

// doors names what can type into a terminal or start a command, and the only places
// outside its own package that may use each.
var doors = map[string][]string{
	"(cuemux/orchestrator/internal/terminal.Terminal).TakeKeyboard": {"orchestrator/guard/typing.go"},
	"(*cuemux/orchestrator/internal/terminal.Set).Start":            {"orchestrator/workers/launch.go"},
	"(*cuemux/panes/pool.Pool).Start":                               {"orchestrator/tasks/run.go"},
	"(cuemux/panes/tmux.Server).Write":                              {"orchestrator/internal/terminal/", "cmd/cuemux/internal/selftest/"}, // that has a private tmux
	"(cuemux/panes/tmux.Server).Tap":                                {"orchestrator/internal/terminal/"},
	"(*cuemux/panes/tmux.Tap).Start":                                {"orchestrator/internal/terminal/"},
	"(cuemux/iterm.Bridge).Write":                                   {"orchestrator/internal/terminal/"},
	"(cuemux/iterm.Bridge).PressReturn":                             {"orchestrator/internal/terminal/"},
	// These two also carry a caller's own standard input and keys to the command that it started.
	"(cuemux/panes/runner.Client).Send":      {"orchestrator/internal/terminal/", "orchestrator/tasks/stdin.go", "cmd/cuemux/internal/prefix/relay.go"},
	"(*cuemux/panes/runner.Attachment).Type": {"cmd/cuemux/internal/cli/"},
	// A context carries the wording of hints and the count of progress messages, and nothing that decides what is allowed.
	"context.WithValue": {"orchestrator/internal/advice/", "cmd/cuemux/internal/mcpserver/progress.go"},
}

func TestOnlyTheDoorTypesOrStartsACommand(t *testing.T) {
	packages, files := product(t), token.NewFileSet()
	compiled := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(packages[slices.IndexFunc(packages, func(p goPackage) bool { return p.ImportPath == path })].Export)
	})
	used := map[string]bool{}
	for _, p := range packages {
		folder, isOurs := strings.CutPrefix(p.ImportPath, "cuemux/")
		if !isOurs {
			continue
		}
		var trees []*ast.File
		for _, name := range p.GoFiles {
			tree, err := parser.ParseFile(files, filepath.Join(p.Dir, name), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			trees = append(trees, tree)
		}
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		if _, err := (&types.Config{Importer: compiled}).Check(p.ImportPath, files, trees, &info); err != nil {
			t.Fatal(err)
		}
		for name, object := range info.Uses {
			function, isFunction := object.(*types.Func)
			if !isFunction || doors[function.FullName()] == nil || function.Pkg().Path() == p.ImportPath {
				continue
			}
			used[function.FullName()] = true
			file := folder + "/" + filepath.Base(files.Position(name.Pos()).Filename)
			if !slices.ContainsFunc(doors[function.FullName()], func(place string) bool { return strings.HasPrefix(file, place) }) {
				t.Errorf("%s uses %s, and so goes round the door", file, function.FullName())
			}
		}
	}
	for door := range doors {
		if !used[door] {
			t.Errorf("nothing uses %s; if it was renamed, rename it here", door)
		}
	}
}
