package secrets

import (
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cuemux/prompts/lazy"
	"cuemux/prompts/mask"
)

// textOf reads a file as any editor may have saved it.
func textOf(data []byte) string {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = decoded
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
}

// assignment matches a line in any dialect of .env files; a parser for one dialect would reject the
// others. It also matches lines that are commented out, which often hold old keys.
var assignment = lazy.Regexp(`^[ \t#]*(?:export[ \t]+)?(?:[^\s=]*:)?([A-Za-z_][\w.-]*)[ \t]*(?:=|: )[ \t]*("(?:[^"\\]|\\.)*"|'[^']*'|[^\n]*)`)

// ofEnvFile returns the secrets in the text of a .env file.
func ofEnvFile(file, text string) (secrets []mask.Secret) {
	// Each line is tried, since the quote that seems to enclose it may have been left open by mistake.
	for rest := text; rest != ""; _, rest, _ = strings.Cut(rest, "\n") {
		found := assignment().FindStringSubmatch(rest)
		if found == nil {
			continue
		}
		name, value := found[1], found[2]
		judge := func(value string) { secrets = append(secrets, mask.Judge(name+"@"+file, name, value, mask.EnvFile)...) }
		if len(value) < 2 || value[0] != value[len(value)-1] || value[0] != '"' && value[0] != '\'' {
			value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t#", " #"), " #")
			judge(value)
			continue
		}
		inner := value[1 : len(value)-1]
		if judge(inner); value[0] == '"' && strings.Contains(inner, `\`) { // also the value with its escapes resolved
			judge(strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$").Replace(inner))
		}
	}
	return secrets
}

// field matches a name and its value in INI, TOML, YAML, JSON and .netrc.
var field = lazy.Regexp(`([A-Za-z_][\w-]*)"?[ \t]*[=:][ \t]*("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s{\[][^\s]*)|\b(password)[ \t]+([^\s=:]\S*)`)

func readCredentials(file, text string) (secrets []mask.Secret) {
	add := func(name, value string, origin mask.Origin) {
		secrets = append(secrets, mask.Judge(strings.TrimPrefix(name+"@"+file, "@"), name, value, origin)...)
	}
	switch base := path.Base(file); {
	case strings.Contains(file, ".ssh/"):
		if strings.Contains(text, "PRIVATE KEY") {
			add("", text, mask.Credential)
		}
	case strings.HasSuffix(base, "token"):
		add("", text, mask.Credential)
	case base == ".git-credentials":
		for line := range strings.Lines(text) {
			add("", line, mask.Variable)
		}
	case base == ".pgpass":
		for line := range strings.Lines(text) {
			if parts := strings.SplitN(line, ":", 5); len(parts) == 5 && line[0] != '#' {
				add("", parts[4], mask.Credential)
			}
		}
	case base == ".npmrc":
		return ofEnvFile(file, text)
	default:
		for _, found := range field().FindAllStringSubmatch(text, -1) {
			name, value := found[1]+found[3], strings.Trim(found[2]+found[4], `"'`)
			if strings.EqualFold(name, "password") {
				add(name, value, mask.Credential)
			} else if mask.LooksRandom(value) { // and not a setting such as auth-provider
				add(name, value, mask.Variable)
			}
		}
	}
	return secrets
}
