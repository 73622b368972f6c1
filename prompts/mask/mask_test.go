package mask

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// madeUp returns random characters. No secret is written out in this repository.
func madeUp(r *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func privateKey(r *rand.Rand) (pem string, lines []string) {
	for range 5 {
		lines = append(lines, "M"+madeUp(r, lettersAndDigits+"+/", 63))
	}
	lines = append(lines, madeUp(r, lettersAndDigits, 22)+"==")
	return "-----BEGIN RSA " + "PRIVATE KEY-----\n" + strings.Join(lines, "\n") + "\n-----END RSA PRIVATE KEY-----\n", lines
}

func TestWhatIsHiddenAndWhatStays(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	key, other, github := "k3"+madeUp(r, lettersAndDigits, 30), "x9Q7"+madeUp(r, lettersAndDigits, 20), "ghp_"+madeUp(r, lettersAndDigits, 36)
	hash, uuid := madeUp(r, "0123456789abcdef", 40), "3f2b8c1e-9d4a-4e7b-a1c5-0b6d2e8f7a94"
	var set Set
	for name, value := range map[string]string{
		"API_KEY": key, "DB_PASSWORD": "postgres", "AUTH_ENABLED": "true", "PORT": "5432", "NODE_ENV": "development", "RELEASE": hash, "TENANT": uuid,
		"DATABASE_URL": "postgres://app:" + `s3<r"et!pw` + "@db:5432/shop", "CACHE_URL": "redis://default:redis@cache", "KEY_FILE": "/etc/ssl/a1B2c3D4e5F6.pem",
		"TOKEN_TTL": "3600", "AUTH_URL": "https://auth.example.test/oauth2/authorize", "BUCKET": "my-app-assets-2024", "VENDOR": other,
	} {
		set.Secrets = append(set.Secrets, Judge(name, name, value, EnvFile)...)
	}
	m := New(set, nil)
	pem, _ := privateKey(r)
	const keyLine = "[masked:private-key]\n"
	for text, want := range map[string]string{
		"a" + key + "b " + other:                         "a[masked:API_KEY]b [masked:VENDOR]",
		key[:20] + "…":                                   "[masked:API_KEY]…",
		"DB_PASSWORD=postgres\npsql -U postgres":         "DB_PASSWORD=[masked:DB_PASSWORD]\npsql -U postgres",
		`postgres://app:s3<r"et!pw@db`:                   "postgres://app:[masked:DATABASE_URL]@db",
		`{"p":"s3\u003cr\"et!pw"}`:                       `{"p":"[masked:DATABASE_URL]"}`,
		"redis://default:redis@cache":                    "redis://default:[masked:CACHE_URL]@cache",
		"use " + github + ".":                            "use [masked:github-token].",
		"OTHER_TOKEN=" + hash + "\n":                     "OTHER_TOKEN=[masked:OTHER_TOKEN]\n",
		"\x1b[1m" + key[:3] + "\x1b[m" + key[3:]:         "\x1b[1m[masked:API_KEY]\x1b[m",
		"│ " + key[:5] + "  │\n│ " + key[5:] + " end":    "│ [masked:API_KEY]  │\n│  end",
		"the token is " + github[:9] + "\n" + github[9:]: "the token is [masked:github-token]\n",
		github + "\ndone":                                "[masked:github-token]\ndone",
		pem + "after":                                    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + strings.Repeat(keyLine, 6) + "-----END RSA PRIVATE KEY-----\nafter",
	} {
		if got := m.String(text); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
	for _, text := range []string{
		"commit " + hash, uuid, "AUTH_ENABLED=true PORT=5432 NODE_ENV=development TOKEN_TTL=3600", "https://auth.example.test/oauth2/authorize",
		"KEY_FILE=/etc/ssl/a1B2c3D4e5F6.pem my-app-assets-2024", "API_KEY=your_api_key_here", "task-" + hash, "npm_config_registry_for_the_whole_team_of_ours",
		"ghp_" + strings.Repeat("x", 36), "AKIAIOSFODNN7EXAMPLE", "sk-learn-is-a-library-for-machine-learning", "eyJ" + madeUp(r, lettersAndDigits, 80),
		`if strings.HasPrefix(line, "-----BEGIN RSA ` + `PRIVATE KEY-----") { return parseTheKey(line) }`, "SSH_KEY=/home/ada/.ssh/id_ed25519",
	} {
		if got := m.String(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestPublicAndShownTextStays(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	tracked, shown, hidden := "ghp_"+madeUp(r, lettersAndDigits, 36), madeUp(r, "0123456789abcdef", 32), "ghp_"+madeUp(r, lettersAndDigits, 36)
	m := New(Set{Shown: []string{"MY_KEY"}}, func(texts []string, _ bool) []string {
		return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text != tracked && text != "[masked:NAME]" })
	})
	if got, start := m.String(tracked+" MY_KEY="+shown+" "+hidden), tracked+" MY_KEY="+shown; got != start+" [masked:github-token]" {
		t.Errorf("got %q", got)
	}
	if got := m.Written(`echo [masked:NAME] \[masked:` + `A@.env\]`); !slices.Equal(got, []string{"A@.env"}) {
		t.Errorf("got %q", got)
	}
}

// However an output is split, the log and the stream end as if it had come at once,
// and never hold more than the first bytes of a secret.
func TestSplitOutputIsMaskedAsAWhole(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		var set Set
		var secrets []string
		for i := range 5 {
			secrets = append(secrets, "a1B2"+madeUp(r, lettersAndDigits, 4+r.IntN(60)))
			set.Secrets = append(set.Secrets, Secret{Source: fmt.Sprint("S", i), Value: secrets[i]})
		}
		secrets = append(secrets, "ghp_"+madeUp(r, lettersAndDigits, 36), "sk-proj-"+madeUp(r, lettersAndDigits+"_-", 150))
		pem, lines := privateKey(r)
		plants := append(slices.Clone(secrets), pem)
		var text []byte
		for range 12 {
			text = fmt.Append(text, madeUp(r, "abc .\n", r.IntN(300)), " ", plants[r.IntN(len(plants))], " ")
		}
		m := New(set, nil)
		want := m.String(string(text))
		check := func(what string, sofar []byte) {
			for _, secret := range slices.Concat(secrets, lines[:5]) {
				if bytes.Contains(sofar, []byte(secret[:8])) {
					t.Fatalf("seed %d: the %s has %q: %q", seed, what, secret, sofar[max(0, bytes.Index(sofar, []byte(secret[:8]))-150):][:200])
				}
			}
		}
		const reach = 2000
		log, stream := Log{Masker: m}, Stream{Masker: m}
		var disk, passed []byte
		for base, written, end := 0, 0, 0; end < len(text); {
			before := end
			end = min(len(text), end+1+r.IntN(1+r.IntN(200)))
			settled := max(0, end-reach-base)
			masked, changed, maskedSettled := log.Next(text[base:end], before-base, settled, end == len(text))
			disk = append(disk[:written+changed], masked[changed:]...)
			base, written = base+settled, written+maskedSettled
			passed = append(passed, stream.Next(text[before:end], end == len(text))...)
			check("log", disk)
			check("stream", passed)
		}
		if string(disk) != want {
			t.Fatalf("seed %d: the log is\n%q, not\n%q", seed, disk, want)
		}
		if got, wanted := strings.Count(string(passed), opening), strings.Count(want, opening); got < wanted-12 || !bytes.HasSuffix(passed, []byte(" ")) {
			t.Fatalf("seed %d: the stream has %d masks, not %d", seed, got, wanted)
		}
	}
}

func FuzzAnyTextCanBeMasked(f *testing.F) {
	f.Add("A_KEY=a1B2c3D4e5F6 \x1b[1 \n│ ghp_ -----BEGIN PRIVATE KEY-----\\", "a1B2c3D4", uint8(7))
	f.Fuzz(func(t *testing.T, text, secret string, cut uint8) {
		m := New(Set{Secrets: Judge("S", "S_KEY", secret, Variable)}, nil)
		at := min(int(cut), len(text))
		log, stream := Log{Masker: m}, Stream{Masker: m}
		log.Next([]byte(text[:at]), 0, 0, false)
		masked, _, _ := log.Next([]byte(text), at, 0, true)
		stream.Next([]byte(text[:at]), false)
		stream.Next([]byte(text[at:]), true)
		if want := m.String(text); string(masked) != want {
			t.Errorf("the log is %q, not %q", masked, want)
		}
	})
}

func BenchmarkFlood(b *testing.B) {
	r := rand.New(rand.NewPCG(4, 4))
	var set Set
	for range 100 {
		set.Secrets = append(set.Secrets, Secret{Source: "S", Value: madeUp(r, lettersAndDigits, 32)})
	}
	var text []byte
	for n := int64(1_000_000); len(text) < 256<<10; n++ {
		text = append(strconv.AppendInt(text, n, 10), '\n')
	}
	m := New(set, nil)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		m.find(text, 0, false)
	}
}
