package secrets

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// maker makes up secrets, so that none is written out in this repository.
type maker struct{ *rand.Rand }

func newMaker(seed uint64) maker { return maker{rand.New(rand.NewPCG(seed, 26))} }

func (m maker) value(length int) string {
	const alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789"
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(text[:length-6]) + "7" + string(text[length-6:length-4]) + "3q9"
}

func (m maker) token() string { return "ghp_" + m.value(36) }

func (m maker) privateKey() (pem string, lines []string) {
	lines = []string{m.value(70), m.value(70), m.value(70), m.value(30) + "=="}
	return "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + strings.Join(lines, "\n") + "\n-----END OPENSSH PRIVATE KEY-----\n", lines
}

// maskOf is put together, since a mask that the repository tracks counts as plain text.
func maskOf(source string) string { return "[masked:" + source + "]" }

func newBox(t *testing.T) *rig.Box {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	return box
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.1000q", part, text)
		}
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %.1000q, want %q", got, want)
	}
}

// hides fails if a text has a secret, or so much of one as would help to guess it.
func hides(t *testing.T, where, text string, secrets ...string) {
	t.Helper()
	const telling = 10
	for _, secret := range secrets {
		for at := 0; at == 0 || at+telling <= len(secret); at++ {
			if found := strings.Index(text, secret[at:min(at+telling, len(secret))]); found >= 0 {
				t.Errorf("%s has the secret %s: %.200q", where, secret, text[max(0, found-60):])
				break
			}
		}
	}
}

var encoded = regexp.MustCompile(`"[A-Za-z0-9+/]{12,}=*"`)

// stateHides searches the state folder, and what its JSON holds as base64. A
// checkpoint is a private copy of the project's files, so it is left out.
func stateHides(t *testing.T, box *rig.Box, secrets ...string) {
	t.Helper()
	for path, info := range rig.Files(box.State) {
		if !info.Mode().IsRegular() || strings.Contains(path, "/checkpoints/") {
			continue
		}
		data, _ := os.ReadFile(path)
		for _, quoted := range encoded.FindAll(data, -1) {
			decoded, _ := base64.StdEncoding.DecodeString(strings.Trim(string(quoted), `"`))
			data = append(data, decoded...)
		}
		hides(t, path, string(data), secrets...)
	}
}

func run(t *testing.T, box *rig.Box, program string, args ...string) string {
	t.Helper()
	out, err := box.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v: %s", program, args, err, out)
	}
	return string(out)
}
