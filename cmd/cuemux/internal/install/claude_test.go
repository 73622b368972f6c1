package install

import (
	"os"
	"strings"
	"testing"
)

func TestThePluginHasTheSameHooks(t *testing.T) {
	text, err := os.ReadFile("../../../../plugin/hooks/hooks.json")
	if err != nil {
		t.Fatal(err)
	}
	plugin, err := newJSONDocument(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, hook := range claudeHooks {
		if found := ourHooks(plugin, hook.event, hook.matcher); len(found) != 1 {
			t.Errorf("%+v is there %d times", hook, len(found))
		}
	}
}

// With no receipt, taking ours out gives back the same text, but for a trailing comma and a last newline.
func TestRemovalUndoesEachEdit(t *testing.T) {
	for _, text := range []string{
		"{}\n",
		"{\n\t\"a\": 1 // mine\n}\n",
		"// top\n{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\"matcher\": \"Bash\", \"hooks\": [{\"command\": \"mine\"}]} // why\n    ],\n    \"Stop\": []\n  },\n  \"env\": {\n    /* none yet */\n  }\n}\n",
	} {
		document, err := newJSONDocument([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		addClaudeHooks(document, server.Program)
		document.set("x", "env", "A")
		if document, err = newJSONDocument(document.Pack()); err != nil {
			t.Fatal(err)
		}
		document.remove("env", "A")
		removeClaudeHooks(document)
		if got := string(document.Pack()); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestRemovalLeavesValidJSON(t *testing.T) {
	for before, want := range map[string]string{
		`{"a": 1 , "x": 2}`:             `{"a": 1 }`,
		`{"x": 2, "a": 1}`:              `{ "a": 1}`,
		`{"a": 1, "x": 2,}`:             `{"a": 1,}`,
		"{\"a\": 1, // on a\n\"x\": 2}": "{\"a\": 1 // on a\n}",
	} {
		got, err := jsonFormat{}.remove([]byte(before), []string{"x"})
		if _, invalid := (jsonFormat{}).parse(got); err != nil || invalid != nil || squeezed(string(got)) != squeezed(want) {
			t.Errorf("%s became %s, %v, %v", before, got, err, invalid)
		}
	}
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }
