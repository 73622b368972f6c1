package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func fileWith(t *testing.T, text string) (path string, current func() string) {
	path = filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path, func() string { text, _ := os.ReadFile(path); return string(text) }
}

func TestAddingAHostKeepsTheFile(t *testing.T) {
	for before, after := range map[string]string{
		"":                         "[hosts.a]\nssh = 'box'\n",
		"# mine":                   "# mine\n\n[hosts.a]\nssh = 'box'\n",
		"[rules]\r\nask = []\r\n":  "[rules]\r\nask = []\r\n\r\n[hosts.a]\r\nssh = 'box'\r\n",
		"\ufeff[hosts.b]\nssh='b'": "[hosts.b]\nssh='b'\n\n[hosts.a]\nssh = 'box'\n",
	} {
		path, current := fileWith(t, before)
		if err := AddHost(path, "a", Host{SSH: "box"}); err != nil || current() != after {
			t.Errorf("%q became %q, %v", before, current(), err)
		}
	}
}

func TestAHostsValuesStayText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "config.toml")
	host := Host{Command: []string{"sh", "-c", "it's \"quoted\"\n[rules]", `C:\é`}, Dir: "~/a # b"}
	if err := AddHost(path, "gpu.lab", host); err != nil {
		t.Fatal(err)
	}
	if file, err := Load(path); err != nil || !reflect.DeepEqual(file.Hosts, map[string]Host{"gpu.lab": host}) {
		t.Errorf("got %+v, %v", file.Hosts, err)
	}
}

func TestRemovingAHostKeepsCommentsAndNeighbours(t *testing.T) {
	for before, after := range map[string]string{
		"# top\n[hosts.a] # old\ncommand = [\n  'x', # one\n]\n\n# about ab\n[hosts.ab]\nssh = 'x' # kept\n": "# top\n# about ab\n[hosts.ab]\nssh = 'x' # kept\n",
		"[hosts]\nb = { ssh = 'b' }\n'a' = { ssh = 'a' }":                                                    "[hosts]\nb = { ssh = 'b' }\n",
		"hosts.a.ssh = 'a'\r\n[notify]\r\ncommand = ['''\r\n[hosts.a]''']\r\n":                               "[notify]\r\ncommand = ['''\r\n[hosts.a]''']\r\n",
	} {
		path, current := fileWith(t, before)
		if err := RemoveHost(path, "a"); err != nil || current() != after {
			t.Errorf("%q became %q, %v", before, current(), err)
		}
	}
}

func TestAnEditThatCannotBeMadeChangesNothing(t *testing.T) {
	const inline = "hosts = { a = { ssh = 'a' } }\n"
	for _, c := range []struct {
		text, want string
		edit       func(path string) error
	}{
		{inline, "by hand", func(path string) error { return RemoveHost(path, "a") }},
		{inline, "by hand", func(path string) error { return AddHost(path, "b", Host{SSH: "b"}) }},
		{"[rulez]\n", "line 1", func(path string) error { return AddHost(path, "b", Host{SSH: "b"}) }},
		{"", "only the destination", func(path string) error { return AddHost(path, "b", Host{SSH: "-p 22 b"}) }},
	} {
		path, current := fileWith(t, c.text)
		if err := c.edit(path); err == nil || !strings.Contains(err.Error(), c.want) || current() != c.text {
			t.Errorf("%q became %q, %v", c.text, current(), err)
		}
	}
}
