// Package released checks that what the last release offered and stored still works.
//
// testdata/surface.txt lists that release's tools, arguments, commands and flags.
// The tests with the tag "released" build its binary from git's history, check the
// list against it, and run it beside the new one: `make test-promises`.
package released

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const snapshot = "testdata/surface.txt"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// surface lists what a binary offers, one fact a line.
func surface(t *testing.T, box *rig.Box, binary string) []string {
	facts := commandFacts(t, box, binary)
	for _, flags := range []string{"--tools=zsh", "--tools=repl", "--tools=tabs", "--read-only"} {
		for _, tool := range listTools(t, box, binary, flags) {
			facts = append(facts, fmt.Sprintf("serve %s offers %s", flags, tool.Name))
		}
	}
	for _, tool := range listTools(t, box, binary) {
		facts = append(facts, tool.facts()...)
	}
	slices.Sort(facts)
	return facts
}

type tool struct {
	Name        string
	InputSchema struct {
		Required   []string
		Properties map[string]struct {
			Type    string
			Enum    []string
			Default any
		}
	}
}

func listTools(t *testing.T, box *rig.Box, binary string, flags ...string) []tool {
	c := box.Connect(box.Command(binary, append([]string{"serve"}, flags...)...))
	defer c.Close()
	raw, err := c.Request(t.Context(), "tools/list", rig.Args{})
	must(t, err)
	var list struct{ Tools []tool }
	must(t, json.Unmarshal(raw, &list))
	return list.Tools
}

func (t tool) facts() []string {
	facts := []string{"tool " + t.Name}
	for name, argument := range t.InputSchema.Properties {
		prefix := "tool " + t.Name + " " + name
		facts = append(facts, prefix+" type "+argument.Type)
		for _, value := range argument.Enum {
			facts = append(facts, prefix+" takes "+value)
		}
		if argument.Default != nil {
			facts = append(facts, fmt.Sprint(prefix, " default ", argument.Default))
		}
	}
	for _, name := range t.InputSchema.Required {
		facts = append(facts, "tool "+t.Name+" "+name+" required")
	}
	return facts
}

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	// In cobra's help a flag's type follows after one space, and its meaning after more.
	flagLine = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S)?`)
)

func commandFacts(t *testing.T, box *rig.Box, binary string) (facts []string) {
	help := func(command ...string) string {
		out, err := box.Command(binary, append([]string{"help"}, command...)...).Output()
		must(t, err)
		return string(out)
	}
	for _, command := range commandLine.FindAllStringSubmatch(help(), -1) {
		name := command[1]
		facts = append(facts, "command "+name)
		_, flags, _ := strings.Cut(help(name), "\nFlags:\n")
		for _, flag := range flagLine.FindAllStringSubmatch(flags, -1) {
			value := ""
			if flag[3] != "" {
				value = " VALUE"
			}
			facts = append(facts, "command "+name+" "+flag[2]+value)
			if flag[1] != "" {
				facts = append(facts, "command "+name+" "+flag[1]+" is "+flag[2])
			}
		}
	}
	return facts
}

func readSnapshot(t *testing.T) []string {
	text, err := os.ReadFile(snapshot)
	must(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestTheReleasesToolsAndFlagsAreStillThere(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	released, now := readSnapshot(t), surface(t, box, box.Cuemux)
	for _, fact := range released {
		// An argument may become optional, and a default may move into the description.
		argument, _, isDefault := strings.Cut(fact, " default ")
		hasDefault := slices.ContainsFunc(now, func(other string) bool { return strings.HasPrefix(other, argument+" default ") })
		mayGo := strings.HasSuffix(fact, " required") || isDefault && !hasDefault
		if !mayGo && !slices.Contains(now, fact) {
			t.Errorf("no longer so: %s", fact)
		}
	}
	for _, fact := range now {
		inReleasedTool := slices.Contains(released, strings.Join(strings.Fields(fact)[:2], " "))
		if strings.HasSuffix(fact, " required") && inReleasedTool && !slices.Contains(released, fact) {
			t.Errorf("the release's callers do not know that: %s", fact)
		}
	}
}
