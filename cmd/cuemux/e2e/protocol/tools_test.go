package protocol

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

var update = flag.Bool("update", false, "rewrite docs/tools.md")

type listedTool struct {
	Name, Description string
	Annotations       struct{ ReadOnlyHint bool }
	InputSchema       struct {
		Required   []string
		Properties map[string]struct {
			Type, Description string
			Default           json.RawMessage
			Enum              []string
		}
	}
}

func listTools(t *testing.T, flags ...string) (tools []listedTool, size int) {
	raw, err := rig.New(t).Serve(flags...).Request(t.Context(), "tools/list", rig.Args{})
	if err != nil {
		t.Fatal(err)
	}
	return rig.Decode[struct{ Tools []listedTool }](t, string(raw)).Tools, len(raw)
}

func TestTheToolListIsSmallAndCanBeNarrowed(t *testing.T) {
	all, size := listTools(t)
	if size >= 16000 {
		t.Errorf("tools/list takes %d bytes", size)
	}
	names := func(tools []listedTool) (names []string) {
		for _, tool := range tools {
			names = append(names, tool.Name)
		}
		return names
	}
	readOnly, _ := listTools(t, "--read-only")
	want := names(slices.DeleteFunc(all, func(tool listedTool) bool { return !tool.Annotations.ReadOnlyHint }))
	if got := names(readOnly); !slices.Equal(got, want) || slices.Contains(got, "zsh") || !slices.Contains(got, "zsh_read") {
		t.Errorf("--read-only offers %v", got)
	}
	repl, _ := listTools(t, "--tools", "repl")
	if got := names(repl); !slices.Equal(got, []string{"execute_command", "get_last_command", "is_repl_ready"}) {
		t.Errorf("--tools repl offers %v", got)
	}
	box := rig.New(t)
	if out, err := box.Command(box.Cuemux, "serve", "--tools", "zsh,sh").CombinedOutput(); err == nil || !bytes.Contains(out, []byte(`"sh" is not a group`)) {
		t.Errorf("got %s", out)
	}
}

func TestTheToolReferenceIsCurrent(t *testing.T) {
	const path = "../../../../docs/tools.md"
	page := "# Tools\n\n`make docs` generates this page from the tools' definitions. Times are seconds.\n"
	for _, group := range [][2]string{
		{"zsh", "[commands](commands.md), [prompts](prompts.md) and [undo](undo.md)"},
		{"repl", "[REPLs](prompts.md#repls)"}, {"tabs", "[running other agents](workers.md)"},
	} {
		page += fmt.Sprintf("\n## Group `%s`\n\nResults and rules: %s.\n", group[0], group[1])
		tools, _ := listTools(t, "--tools", group[0])
		for _, tool := range tools {
			page += describe(tool)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if current, _ := os.ReadFile(path); string(current) != page {
		t.Error("docs/tools.md does not match the tools; run `make docs`")
	}
}

func describe(tool listedTool) string {
	text := "\n### " + tool.Name + "\n\n" + tool.Description
	if tool.Annotations.ReadOnlyHint {
		text += " *Read-only.*"
	}
	if text += "\n"; len(tool.InputSchema.Properties) > 0 {
		text += "\n| Argument | Type | Meaning |\n|---|---|---|\n"
	}
	for _, name := range slices.Sorted(maps.Keys(tool.InputSchema.Properties)) {
		p := tool.InputSchema.Properties[name]
		if p.Enum != nil {
			p.Type = strings.Join(p.Enum, ", ")
		}
		if slices.Contains(tool.InputSchema.Required, name) {
			p.Type += "; required"
		} else if p.Default != nil {
			p.Type += "; default " + string(p.Default)
		}
		text += fmt.Sprintf("| `%s` | %s | %s |\n", name, p.Type, strings.ReplaceAll(p.Description, "|", `\|`))
	}
	return text
}
