package shellcmd

import (
	"slices"
	"strings"
)

// tokenPrefixes start the keys of widely used services, and JSON web tokens.
var tokenPrefixes = []string{
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-",
	"sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "gsk_", "xai-", "hf_",
	"xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-",
	"AKIA", "ASIA", "AIza", "GOCSPX-", "AGE-SECRET-KEY-",
	"npm_", "pypi-", "dckr_pat_", "dop_v1_", "shpat_", "tskey-", "eyJ",
}

// isToken wants a digit or a capital too, which npm_config_registry lacks.
func isToken(name string) bool {
	return len(name) >= 16 && slices.ContainsFunc(tokenPrefixes, func(prefix string) bool {
		return strings.HasPrefix(name, prefix) &&
			strings.ContainsFunc(name[len(prefix):], func(c rune) bool { return '0' <= c && c <= 'Z' })
	})
}

// isSecretName judges a variable, flag or field by its words: DB_PASSWORD and
// --api-key hold secrets; PASSWORD_FILE, --max-tokens and --sort-key do not.
func isSecretName(name string) bool {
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
		if !isLetter(name[i]) {
			return name[:i], name[i+1:]
		}
		if i > 0 && name[i] <= 'Z' && name[i-1] >= 'a' {
			return name[:i], name[i:]
		}
	}
	return name, ""
}

func isHeader(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "authorization") || strings.HasSuffix(name, "cookie")
}

// passwordFlags lists the flags that take a password after this program or
// subcommand. "+" marks one whose value is always joined to it, and ":" one
// whose value is user:password.
func passwordFlags(program string) string {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z", "7za", "rar", "unrar":
		return "-p+"
	case "sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "twine":
		return "-p"
	case "ssh", "scp": // after sshpass, their -p is a port again
		return " "
	case "curl":
		return "-u: -U: --user: --proxy-user: -b"
	case "redis-cli":
		return "-a"
	case "zip", "unzip", "sqlcmd":
		return "-P"
	case "ldapsearch", "ldapadd", "ldapmodify", "add-generic-password":
		return "-w"
	case "enc":
		return "-k -K"
	case "ssh-keygen":
		return "-N -P"
	case "secret":
		return "-b --body"
	}
	return ""
}

// readsPassword reports whether a command takes a secret on its stdin.
func readsPassword(command string) bool {
	return strings.Contains(command, "sudo") && strings.Contains(command, " -S") ||
		slices.ContainsFunc([]string{"--password-stdin", "--with-token", "--passphrase-fd", "chpasswd", "pass insert", "secret set"},
			func(sign string) bool { return strings.Contains(command, sign) })
}
