package secrets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// value is put together, so that no scanner takes this file for a leak.
func value(name string) string { return "q7Zr" + "4mK9" + name + "2xV8" + "w3Lp" }

func maskerOf(t *testing.T, files map[string]string) func(string) string {
	home := t.TempDir()
	for path, text := range files {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal(err)
		}
	}
	return New(home).Masker(Scene{Project: home + "/project", Dir: home + "/project"}).Asking(nil).String
}

func TestEnvFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "A_KEY=<a>\n# OLD_KEY=<b>\nexport B_KEY = '<c>' # note\nPEM=\"first\n<d>\"\nC_KEY=<e>\t# note\nD_KEY: \"<f>\"\nPORT=8080\nLAST=<g>"
	text := clean
	for _, name := range "abcdefg" {
		text = strings.ReplaceAll(text, "<"+string(name)+">", value(string(name)))
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	for variant, saved := range map[string]string{
		"clean": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"padded": "\n\n" + strings.ReplaceAll(text, "\nPORT", "  \n\n  PORT") + " \n", "UTF-16": utf16, "Latin-1": "# caf\xe9\n" + text,
	} {
		hide := maskerOf(t, map[string]string{"project/.env": saved})
		for _, name := range "abcdefg" {
			if got := hide("<" + value(string(name)) + "> 8080"); !strings.HasSuffix(got, "@.env]> 8080") || strings.Contains(got, "w3Lp") {
				t.Errorf("%s, %c: %q", variant, name, got)
			}
		}
	}
}

func TestCredentialFiles(t *testing.T) {
	secret := value("x")
	for path, text := range map[string]string{
		".netrc":                   "machine example.test login ada password " + secret + "\n",
		".npmrc":                   "//registry.example.test/:_authToken=" + secret + "\r\n",
		".pypirc":                  "\ufeff[pypi]\nusername = ada\npassword = " + secret,
		".git-credentials":         "https://ada:" + secret + "@example.test\n",
		".pgpass":                  "# local\nlocalhost:5432:*:ada:" + secret + "\n",
		".docker/config.json":      `{"auths":{"example.test":{"auth":"` + secret + `"}},"credsStore":"desktop"}`,
		".config/gh/hosts.yml":     "example.test:\n    oauth_token: " + secret + "\n    user: ada\n",
		".cargo/credentials.toml":  "[registry]\ntoken = \"" + secret + "\"\n",
		".cache/huggingface/token": secret + "\n",
	} {
		got := maskerOf(t, map[string]string{path: text})("ada at example.test, desktop, localhost: " + secret)
		if !strings.HasPrefix(got, "ada at example.test, desktop, localhost: [masked:") || !strings.HasSuffix(got, "~/"+path+"]") {
			t.Errorf("%s: %q", path, got)
		}
	}
}
