package mask

import (
	"slices"
	"strings"
)

// IsSecretName judges a variable, flag or field by its words: DB_PASSWORD and
// --api-key hold secrets; PASSWORD_FILE, --max-tokens and --sort-key do not.
func IsSecretName(name string) bool {
	if len(name) < 3 || len(name) > 80 || name == "PWD" || name == "--key" || name == "-key" || strings.HasPrefix(name, "--no-") {
		return false
	}
	if name != "OLDPWD" && slices.ContainsFunc(variableEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return true
	}
	secret, previous := false, ""
	for rest := name; rest != ""; {
		var word string
		var buffer [80]byte
		if word, rest = firstWord(rest); word == "" {
			continue
		}
		lower := buffer[:len(word)]
		for i := range lower {
			lower[i] = word[i] | 0x20
		}
		switch string(lower) {
		case "file", "path", "dir", "stdin", "sock", "name", "type", "id":
			secret = false
		case "pass", "pwd", "pw", "auth", "authorization", "cookie", "credential", "credentials", "creds",
			"pat", "sig", "signature", "otp", "jwt", "bearer", "webhook":
			secret = true
		case "key":
			secret = !slices.ContainsFunc(plainKeys, func(kind string) bool { return strings.EqualFold(kind, previous) })
		default:
			secret = secret || slices.ContainsFunc(secretEndings, func(ending string) bool {
				return len(lower) >= len(ending) && string(lower[len(lower)-len(ending):]) == ending
			})
		}
		previous = word
	}
	return secret
}

var (
	secretEndings = []string{"password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey", "storepass", "keypass", "sshpass"}
	// variableEndings count only in capitals, as in MYPASS but not --bypass.
	variableEndings = []string{"PASS", "PWD", "KEY", "KEYS", "SECRETS"}
	plainKeys       = []string{"sort", "primary", "foreign", "public", "cache", "partition", "host"}
)

// firstWord cuts a name after its first run of letters, or at a camelCase hump.
func firstWord(name string) (word, rest string) {
	for i := range len(name) {
		if name[i]|0x20 < 'a' || name[i]|0x20 > 'z' {
			return name[:i], name[i+1:]
		}
		if i > 0 && name[i] <= 'Z' && name[i-1] >= 'a' {
			return name[:i], name[i:]
		}
	}
	return name, ""
}
