package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cuemux/store/checkpoint"
)

const whole = `version = 1
[rules]
deny = ["git push --force*"] # für alle
ask = ["rm -rf *"]
[sandbox]
mode = "project"
write = ["~/cache"]
hide = ["~/.ssh"]
network = false
[hosts.build]
ssh = "build-box"
dir = "~/shop"
[hosts.dev]
command = ["docker", "exec", "-i", "dev"]
[notify]
command = ["say", "now"]
desktop = false
[environment]
login = false
[undo]
max_file_mb = 2
max_files = 3
max_total_mb = 4
`

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	want := File{
		Path:    path,
		Rules:   Rules{Deny: []string{"git push --force*"}, Ask: []string{"rm -rf *"}},
		Sandbox: Sandbox{Mode: SandboxProject, Write: []string{"~/cache"}, Hide: []string{"~/.ssh"}, Network: new(false)},
		Hosts:   map[string]Host{"build": {SSH: "build-box", Dir: "~/shop"}, "dev": {Command: []string{"docker", "exec", "-i", "dev"}}},
		Notify:  Notify{Command: []string{"say", "now"}, Tmux: true},
		Secrets: Secrets{Mask: true},
		Undo:    Undo{Enabled: true, Limits: checkpoint.Limits{FileBytes: 2 << 20, Files: 3, TotalBytes: 4 << 20}},
	}
	crlf := strings.ReplaceAll(whole, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, text := range map[string]string{
		"clean": whole, "CRLF": crlf, "BOM": "\ufeff" + whole, "UTF-16": utf16, "no last newline": strings.TrimSpace(whole),
		"Latin-1 comment": strings.ReplaceAll(whole, "ü", "\xfc"), "no version": strings.TrimPrefix(whole, "version = 1"),
	} {
		save(t, path, text)
		if got, err := Load(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestEachMistakeIsNamedWithItsLine(t *testing.T) {
	for text, wanted := range map[string][]string{
		"\n[rules\n":                        {"line 2: "},
		"[rules]\nask = []\nask = []\n":     {"line 3: "},
		"\nversion = 2\n[future]\n":         {"line 2: version: this cuemux reads version = 1, not 2"},
		"deny = ['x']\n":                    {"line 1: deny: unknown key"},
		"\n\nrules = { deny = 'x' }\n":      {"line 3: rules.deny: give a list"},
		"[[hosts]]\nssh = 'a'\n":            {"line 1: hosts: give a table"},
		"\n[hosts.'a@b']\nssh = 'a'\n":      {"line 2: hosts.a@b: a host's name"},
		"[hosts.a]\nssh = '-oFoo=bar'\n":    {"line 2: hosts.a.ssh: give only the destination"},
		"[notify]\n[hosts.a]\ndir = '~'\n":  {"line 2: hosts.a: give either ssh"},
		"[rules]\n\ndeny = ['a', '', 3 ]\n": {"line 3: rules.deny: item 2", "item 3"},
		"[sandbox]\nmode = 'on'\nnetwork = 'no'\n[rules]\nallow = ['x']\n": {
			`line 2: sandbox.mode: "on" is not a sandbox mode`, "line 3: sandbox.network: give true or false",
			"line 5: rules.allow: unknown key (known here: deny, ask)",
		},
	} {
		file, err := Parse("config.toml", []byte(text))
		for _, want := range wanted {
			if err == nil || !strings.Contains(err.Error(), want) || !reflect.DeepEqual(file, defaults("config.toml")) {
				t.Errorf("%q: got %v; want %q", text, err, want)
			}
		}
	}
}

func TestOnlyAMissingFileMeansNoSettings(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{"", dir + "/missing", os.DevNull} {
		if file, err := Load(path); err != nil || !reflect.DeepEqual(file, defaults(path)) {
			t.Errorf("%q: got %+v, %v", path, file, err)
		}
	}
	if os.Symlink(dir+"/moved", dir+"/link") != nil || syscall.Mkfifo(dir+"/fifo", 0o600) != nil {
		t.Fatal("no link or FIFO could be made")
	}
	for _, path := range []string{dir, dir + "/link", dir + "/fifo", "/dev/zero"} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(whole)
	f.Add("hosts.a = { ssh = 'b', x.y.z = [[1]] }\n[[a.'b'.\"c\".d]]\ne = 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse("f", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "f: line ") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}
