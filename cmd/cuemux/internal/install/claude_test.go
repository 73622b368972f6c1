package install

import (
	"os"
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
