package runner

import (
	"bytes"
	"testing"
)

func typedSecret(text string) *secret { return &secret{line: []byte(text), unechoed: []byte(text)} }

func TestMaskHidesOnlyTheEcho(t *testing.T) {
	for want, chunks := range map[string][]string{
		"******\r\nsecret\n":          {"secret\r\nsecret\n"},
		"******\r\n":                  {"s", "ecr", "et\r", "\n"},
		"\x1b[0m*\x1b[1C*****":        {"\x1b[0ms\x1b[1C", "ecret"},
		"******\rPassword: ******":    {"secret", "\rPassword: secret"},
		"\r\nsecret accepted":         {"\r\n", "secret accepted"},
		"Access granted, see notes\n": {"Access granted, see notes\n"},
	} {
		s, got := typedSecret("secret"), ""
		for _, chunk := range chunks {
			output := []byte(chunk)
			s.mask(output)
			got += string(output)
		}
		if got != want {
			t.Errorf("%q became %q, want %q", chunks, got, want)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add("secret", []byte("\x1b[1Gsecret\r\nsecret"))
	f.Fuzz(func(t *testing.T, typed string, output []byte) {
		masked := bytes.Clone(output)
		typedSecret(typed).mask(masked)
		for i := range masked {
			if masked[i] != output[i] && (masked[i] != '*' || bytes.IndexByte(output[:i+1], '\n') >= 0) {
				t.Fatalf("%q became %q", output, masked)
			}
		}
	})
}
