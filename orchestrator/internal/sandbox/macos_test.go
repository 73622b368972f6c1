package sandbox

import (
	"strings"
	"testing"
)

func TestSocketsFitInTheTemporaryFolderOfAMac(t *testing.T) {
	t.Setenv("TMPDIR", "/var/folders/zz/0123456789abcdefghijklmnopqrst/T/")
	for _, socket := range []string{"/tmux-501/default", "/pymp-12345678/listener-12345678"} {
		if path := "/private" + tempRoot() + "/0123456789ab" + socket; len(path) > 103 {
			t.Errorf("%s has %d bytes", path, len(path))
		}
	}
}

func TestARefusalInTheWordsOfAMacIsExplained(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	project := t.TempDir()
	for output, cause := range map[string]string{
		"socket.gaierror: [Errno 8] nodename nor servname provided, or not known": "no network",
		"dial tcp: lookup example.test: no such host":                             "no network",
		"dial tcp 192.0.2.1:443: connect: operation not permitted":                "no network",
		"Error: connect EPERM 192.0.2.1:443":                                      "no network",
		"ssh: connect to host example.test port 22: Operation not permitted":      "no network",
		"zsh:1: operation not permitted: sudo":                                    "gain rights",
		"bash: /usr/bin/sudo: Operation not permitted":                            "gain rights",
	} {
		got := Explain(output, true, func() Request { return Request{Project: project, Dir: project} })
		if !strings.Contains(got, cause) {
			t.Errorf("%s: got %q", output, got)
		}
	}
}
