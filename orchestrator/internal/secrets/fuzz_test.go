package secrets

import (
	"strings"
	"testing"

	"cuemux/prompts/mask"
)

const madeUp = "q7Zk2Lw9Xr4Tb8Vn1Hs6Jd3Fm5"

func hides(secrets []mask.Secret, text string) bool {
	return !strings.Contains(mask.New(mask.Set{}, nil).With(secrets...).String("is "+text+"\n"), madeUp)
}

// No other line of a file hides a secret from its reader, not even one that leaves a quote open.
func FuzzOtherLines(f *testing.F) {
	f.Add("A=\"open", "B=\"x\"")
	f.Add("# note: 'tis so", "# don't")
	f.Fuzz(func(t *testing.T, before, after string) {
		for file, line := range map[string]string{
			".env": `API_KEY="` + madeUp + `"`, ".npmrc": "//example.test/:_authToken=" + madeUp, ".netrc": "machine a password " + madeUp,
			".aws/credentials": "aws_secret_access_key = " + madeUp, ".pgpass": "a:1:b:c:" + madeUp, ".git-credentials": "https://a:" + madeUp + "@example.test",
		} {
			read := readCredentials
			if file == ".env" {
				read = ofEnvFile
			}
			if text := textOf([]byte("#\n" + before + "\n" + line + "\n" + after)); !hides(read(file, text), madeUp) {
				t.Errorf("the secret is not found in %s: %q", file, text)
			}
		}
	})
}

// Nothing in a value makes it pass for another name and value.
func FuzzEnvValue(f *testing.F) {
	f.Add(":a=b")
	f.Add("==")
	f.Fuzz(func(t *testing.T, rest string) {
		if len(rest) > 200 || strings.ContainsFunc(rest, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("$`<>{}[]()*", r) }) {
			t.Skip("it ends the value, or makes it a placeholder")
		}
		if value := madeUp + rest; !hides(ofEnvFile(".env", "API_KEY="+value+"\n"), value) {
			t.Errorf("%q is not found", value)
		}
	})
}
