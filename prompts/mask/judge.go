package mask

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Origin says how likely a value is to be a secret, whatever its name.
type Origin int

// The origins.
const (
	// Variable is one of many in an environment.
	Variable Origin = iota
	// EnvFile is in a file that is kept out of the repository for its secrets.
	EnvFile
	// Credential is a secret for certain: typed at a password prompt, or in the password's place of a file.
	Credential
)

// Judge returns the secrets to hide for a named value. Their masks will say source.
//
// A value that could be ordinary text is hidden only right after its name, or the
// password "postgres" would make every mention of that database unreadable.
func Judge(source, name, value string, origin Origin) (secrets []Secret) {
	const longest = 8 << 10
	source = strings.Map(func(r rune) rune {
		if isNotInSource(r) {
			return '_'
		}
		return r
	}, source)
	hide := func(text string) {
		if len(text) > longest {
			text = text[:longest]
		}
		escaped, _ := json.Marshal(text)
		for _, form := range slices.Compact([]string{text, string(escaped[1 : len(escaped)-1]), url.QueryEscape(text)}) {
			if utf8.ValidString(form) && !strings.Contains(form, "\n") {
				secrets = append(secrets, Secret{Source: source, Value: form})
			}
		}
	}
	value = strings.TrimSpace(value)
	named := origin == Credential || IsSecretName(name) && !strings.Contains(name, "PUBLIC")
	isURL := strings.Contains(value, "://")
	if user, password := userOfURL(value); isDistinctive(password) {
		hide(password)
	} else if password != "" {
		secrets = append(secrets, Secret{Source: source, Value: password, After: "://" + user + ":"})
	}
	switch {
	case !named && origin == Variable, isPath(value) && origin != Credential:
	case strings.Contains(value, "\n"), isURL && origin != Credential, !named && strings.ContainsAny(value, " ;,"):
		for _, part := range strings.FieldsFunc(value, func(r rune) bool { return r >= utf8.RuneSelf || !word[r] && (isURL || !base64[r]) }) {
			if len(part) >= tellingPrefix && LooksRandom(part) && (named || !isIdentifier(part)) {
				hide(part)
			}
		}
	case named && isDistinctive(value), !named && LooksRandom(value) && !isIdentifier(value):
		hide(value)
	case named && name == "" && (len(value) >= 8 || len(value) >= shortestValue && !isWordy(value)):
		hide(value)
	case named && name != "" && (origin == Credential || namesCredential(strings.ToUpper(name))) && !isSetting(value):
		for _, sign := range afterName {
			if sign != " " || origin == Credential {
				secrets = append(secrets, Secret{Source: source, Value: value, After: name + sign})
			}
		}
	}
	return secrets
}

// afterName lists what stands between a name and its value in a shell, in YAML, TOML and JSON, and
// where a program prints its environment.
var afterName = []string{"=", `="`, "='", " = ", ` = "`, ": ", `: "`, ": '", `":"`, `": "`, "': '", " "}

// TypedSource is what the mask of a typed password says.
const TypedSource = "typed-password"

// Typed returns what is to be hidden of a password that was typed at a prompt.
func Typed(password string) []Secret { return Judge(TypedSource, "", password, Credential) }

// MayBeSecret is a looser test than [Judge], for callers to whom a false positive costs little.
func MayBeSecret(name, value string) bool {
	_, password := userOfURL(value)
	return password != "" || !isPath(value) && (IsSecretName(name) && !isSetting(value) || LooksRandom(value))
}

func userOfURL(value string) (user, password string) {
	_, rest, _ := strings.Cut(value, "://")
	rest, _, _ = strings.Cut(rest, " ")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		user, password, _ = strings.Cut(authority[:at], ":")
	}
	if strings.HasPrefix(password, "$") {
		return "", ""
	}
	return user, password
}

// isSetting recognises values that are not secret even under a secret's name: short ones,
// references to variables, and words such as "true".
func isSetting(value string) bool {
	return len(value) < 4 || value[0] == '$' || slices.Contains([]string{"true", "false", "none", "null", "auto"}, strings.ToLower(value))
}

// isDistinctive reports whether a value is unlikely to occur in text for another reason.
func isDistinctive(value string) bool {
	switch {
	case len(value) < 8, strings.HasPrefix(value, "${"), strings.HasPrefix(value, "$("):
		return false
	case strings.Trim(value, "0123456789.") == "":
		return len(value) >= 12 && !strings.Contains(value, ".")
	}
	return !isWordy(value) || len(value) >= 14 && !strings.Contains(value, ".")
}

// isWordy reports whether a text is made of words and short numbers, as names are.
func isWordy(text string) bool {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ._-/:", r) }) {
		lower, upper, digits := 0, 0, 0
		for _, r := range part {
			switch {
			case unicode.IsLower(r):
				lower++
			case unicode.IsUpper(r):
				upper++
			case unicode.IsDigit(r):
				digits++
			default:
				return false
			}
		}
		const longestWord = 20
		if letters := lower + upper; digits > 0 && (letters > 1 || digits > 4) || lower > 0 && upper > 1+lower/4 || letters > longestWord && (lower == 0 || upper == 0) {
			return false
		}
	}
	return true
}

// LooksRandom reports whether a text has a stretch that a generator, not a person, has made.
func LooksRandom(text string) bool {
	const shortest, fewestChanges = 10, 4
	kindOf := func(c byte) byte { return c >> 5 } // 1 for a digit, 2 for a capital, 3 for a small letter
	length, changes := 0, 0
	for i := range len(text) {
		switch {
		case !base64[text[i]]:
			length, changes = 0, 0
			continue
		case length == 0, !isAlphanumeric(text[i]), !isAlphanumeric(text[i-1]):
		case kindOf(text[i]) != kindOf(text[i-1]) && (kindOf(text[i-1]) != 2 || kindOf(text[i]) != 3): // but not a word's capital
			changes++
		}
		if length++; length >= shortest && changes >= fewestChanges && changes*5 >= length {
			return true
		}
	}
	return false
}

// isIdentifier recognises a UUID and a commit's hash, which look random but are not secret.
func isIdentifier(value string) bool {
	isHex := strings.Trim(strings.ToLower(value), "0123456789abcdef-") == ""
	return isHex && (len(value) == 40 || len(value) == 36 && strings.Count(value, "-") == 4)
}

// isPath tells a file's path from base64 that starts with a slash.
func isPath(value string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	return strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") ||
		strings.HasPrefix(value, "/") && len(first) >= 3 && isWordy(first) && !strings.ContainsAny(value, "+=")
}

// namesCredential reports whether a name in capitals ends in a word for a secret itself, as API_KEY does and TOKEN_TTL does not.
func namesCredential(name string) bool {
	return slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS", "PASSPHRASE", "_PWD", "PW"}, func(ending string) bool {
		return strings.HasSuffix(name, ending)
	}) && IsSecretName(name) && !strings.Contains(name, "PUBLIC") && name != "GPG_KEY" && !strings.HasSuffix(name, "CACHE_KEY")
}
