package mask

import "strings"

// token is the shape of one service's keys: a prefix, and then a body of at least so many characters.
type token struct {
	prefix  string
	body    int
	allowed *class
	source  string
	// startsWord is for a prefix that ordinary words and encoded data contain.
	startsWord bool
}

// tokens lists the shapes that the services document. The libraries that keep such
// lists compile hundreds of regular expressions, which no runner could afford at its start.
var tokens = func() (all []token) {
	add := func(source string, body int, allowed *class, startsWord bool, prefixes string) {
		for prefix := range strings.FieldsSeq(prefixes) {
			all = append(all, token{prefix, body, allowed, source, startsWord})
		}
	}
	add("github-token", 30, alphanumeric, false, "ghp_ gho_ ghu_ ghs_ ghr_")
	add("github-token", 40, word, false, "github_pat_")
	add("gitlab-token", 20, dotted, false, "glpat- glrt- gldt- glptt-")
	add("api-key", 24, word, false, "sk-ant- sk-proj- sk-svcacct- sk-or-")
	add("api-key", 32, word, true, "sk-")
	add("api-key", 32, alphanumeric, true, "gsk_ xai- hf_ r8_ pplx-")
	add("stripe-key", 20, alphanumeric, false, "sk_live_ sk_test_ rk_live_ rk_test_ whsec_")
	add("slack-token", 20, word, false, "xoxa- xoxb- xoxp- xoxr- xoxs- xapp-")
	add("aws-key", 16, capitals, true, "AKIA ASIA")
	add("google-key", 35, word, true, "AIza")
	add("google-key", 24, word, false, "GOCSPX-")
	add("google-token", 30, dotted, true, "ya29.")
	add("npm-token", 36, alphanumeric, true, "npm_")
	add("pypi-token", 50, word, false, "pypi-")
	add("docker-token", 24, word, false, "dckr_pat_")
	add("digitalocean-token", 64, alphanumeric, false, "dop_v1_ doo_v1_")
	add("shopify-token", 32, alphanumeric, false, "shpat_ shpss_")
	add("tailscale-key", 24, word, false, "tskey-")
	add("vault-token", 24, word, true, "hvs. hvb.")
	add("sendgrid-key", 60, dotted, true, "SG.")
	add("linear-key", 32, alphanumeric, false, "lin_api_")
	add("age-key", 50, capitals, false, "AGE-SECRET-KEY-1")
	add(jwtSource, 40, dotted, true, "eyJ")
	return all
}()

const jwtSource = "jwt"

// tokensByStart holds the shapes for each first byte.
var tokensByStart = func() (table [256][]token) {
	for _, t := range tokens {
		table[t.prefix[0]] = append(table[t.prefix[0]], t)
	}
	return table
}()

// HasTokenPrefix reports whether a word starts as some service's keys do, and returns the rest.
func HasTokenPrefix(word string) (rest string, has bool) {
	for i := 0; word != "" && i < len(tokensByStart[word[0]]); i++ {
		if rest, has = strings.CutPrefix(word, tokensByStart[word[0]][i].prefix); has {
			return rest, true
		}
	}
	return "", false
}

// class is a set of bytes.
type class [256]bool

func classOf(members string) *class {
	var c class
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

const (
	upperAndDigits   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	lettersAndDigits = upperAndDigits + "abcdefghijklmnopqrstuvwxyz"
)

var (
	capitals     = classOf(upperAndDigits)
	variableName = classOf(upperAndDigits + "_")
	alphanumeric = classOf(lettersAndDigits)
	word         = classOf(lettersAndDigits + "_-")
	dotted       = classOf(lettersAndDigits + "_-.")
	base64       = classOf(lettersAndDigits + "+/=")
	assigned     = classOf(lettersAndDigits + "_-.+/=~!@#%^*")
)

func isAlphanumeric(c byte) bool { return alphanumeric[c] }

// end returns the first offset from at on whose byte is not in the class.
func (c *class) end(text []byte, at int) int {
	for at < len(text) && c[text[at]] {
		at++
	}
	return at
}

// start returns where the run of the class that ends at an offset starts, but no earlier than floor.
func (c *class) start(text []byte, at, floor int) int {
	for at > floor && c[text[at-1]] {
		at--
	}
	return at
}
