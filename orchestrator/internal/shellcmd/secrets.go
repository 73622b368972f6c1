package shellcmd

import (
	"slices"
	"strings"

	"cuemux/prompts/mask"
)

// isToken reports whether a word looks like an API token. Besides a known prefix it needs a digit
// or a capital, which rules out names such as npm_config_registry.
func isToken(name string) bool {
	rest, hasPrefix := mask.HasTokenPrefix(name)
	return len(name) >= 16 && hasPrefix && strings.ContainsFunc(rest, func(c rune) bool { return '0' <= c && c <= 'Z' })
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
