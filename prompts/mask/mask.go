// Package mask finds secrets in text, and puts a name in their place.
//
// It knows the values that it is given (values.go), and by their look tokens,
// private keys and assignments (shapes.go). It finds them across colours and
// wrapped lines (views.go), and in text that is still being written (log.go,
// stream.go). It is pure: where secrets come from, and what a repository
// tracks, is the caller's business.
package mask

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Secret is one line of text to hide.
type Secret struct {
	// Source is what the mask says: a variable's NAME, or NAME@FILE.
	Source string `json:"source"`
	Value  string `json:"value"`
	// After, if set, must stand right before the value, which is too ordinary to be hidden everywhere.
	After string `json:"after,omitempty"`
}

// Set is all that a masker is told.
type Set struct {
	Secrets []Secret `json:"secrets,omitempty"`
	// Shown holds the names and the values that the person wants to be seen.
	Shown []string `json:"shown,omitempty"`
}

// Public returns the texts that are not secret because the repository tracks them. With inDiff,
// texts that it used to track count too.
type Public func(texts []string, inDiff bool) []string

// Masker hides secrets. A nil one hides nothing. It is safe for concurrent use, if its Public is.
type Masker struct {
	set    Set
	values values
	public Public
}

// New returns a masker. public may be nil.
func New(set Set, public Public) *Masker {
	return &Masker{set: set, values: newValues(set.Secrets), public: public}
}

// With returns a masker that knows more secrets.
func (m *Masker) With(more ...Secret) *Masker {
	if m == nil || len(more) == 0 {
		return m
	}
	return New(Set{Secrets: slices.Concat(m.set.Secrets, more), Shown: m.set.Shown}, m.public)
}

// Asking returns the same masker with another Public.
func (m *Masker) Asking(public Public) *Masker { return &Masker{m.set, m.values, public} }

// Set returns what the masker was told, or nil.
func (m *Masker) Set() *Set {
	if m == nil {
		return nil
	}
	return &m.set
}

// String returns text with a mask for each secret.
func (m *Masker) String(text string) string {
	if m == nil || len(text) < shortestValue {
		return text
	}
	raw := []byte(text)
	if found := m.find(raw, 0, true); len(found) > 0 {
		return string(apply(nil, raw, 0, found))
	}
	return text
}

const opening, closing = "[masked:", "]"

// For returns the mask of a source.
func For(source string) string { return opening + source + closing }

// Occurs reports whether a text may have a mask in it.
func Occurs(text string) bool { return strings.Contains(text, opening) }

// Written returns the sources of the masks in a text, less those that are public, as in a manual.
func (m *Masker) Written(text string) (sources []string) {
	if m == nil {
		return nil
	}
	var masks, public []string
	for _, rest := range strings.Split(text, opening)[1:] {
		source, _, closed := strings.Cut(rest, closing)
		// A shell or sed may have the bracket escaped.
		if source = strings.TrimRight(source, `\`); closed && source != "" && !strings.ContainsFunc(source, isNotInSource) {
			sources, masks = append(sources, source), append(masks, For(source))
		}
	}
	if len(masks) > 0 && m.public != nil {
		public = m.public(masks, false)
	}
	return slices.DeleteFunc(sources, func(source string) bool { return slices.Contains(public, For(source)) })
}

func isNotInSource(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`[]\'"`, r)
}

// match is a stretch of text to hide.
type match struct {
	start, end int
	// source is empty if the match continues the previous one, and so needs no mask of its own.
	source string
	// value is the secret, for asking whether it is public.
	value string
	// known means that it is one of the given values.
	known bool
}

func (m match) mask() string {
	if m.source == "" {
		return ""
	}
	return For(m.source)
}

// find returns the secrets that start at from or later, in order and apart.
// thorough looks across wrapped lines too, at several times the cost.
func (m *Masker) find(text []byte, from int, thorough bool) []match {
	found := findShapes(m.values.find(nil, text, from, true), text, from)
	found = m.withoutPublic(m.findInViews(found, text, from, thorough), text)
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	apart, end := found[:0], 0
	for _, next := range found {
		if next.end <= end {
			continue
		} else if next.start < end {
			next.start, next.source = end, ""
		}
		apart, end = append(apart, next), next.end
	}
	return apart
}

func (m *Masker) withoutPublic(found []match, text []byte) []match {
	if len(found) == 0 {
		return found
	}
	isPublic := map[string]bool{}
	for _, shown := range m.set.Shown {
		isPublic[shown] = true
	}
	var texts []string
	inDiff := false
	for _, one := range found {
		if _, listed := isPublic[one.value]; !listed {
			isPublic[one.value], texts = false, append(texts, one.value)
		}
		inDiff = inDiff || !one.known && isInDiff(text, one.start)
	}
	if m.public != nil && len(texts) > 0 {
		for _, public := range m.public(texts, inDiff) {
			isPublic[public] = true
		}
	}
	return slices.DeleteFunc(found, func(one match) bool { return isPublic[one.value] || slices.Contains(m.set.Shown, one.source) })
}

// isInDiff reports whether the line of an offset starts as those of a diff do.
func isInDiff(text []byte, at int) bool {
	const longestLine = 1000
	start := at
	for start > 0 && text[start-1] != '\n' && at-start < longestLine {
		start--
	}
	return text[start] == '+' || text[start] == '-' || text[start] == ' '
}

// apply appends text[from:] to out, with the masks of found.
func apply(out, text []byte, from int, found []match) []byte {
	for _, one := range found {
		out = append(append(out, text[from:one.start]...), one.mask()...)
		from = one.end
	}
	return append(out, text[from:]...)
}

// undecided returns the offset at which the text ends in the possible start of a secret, or else
// len(text).
func (m *Masker) undecided(text []byte, found []match) int {
	at := min(m.values.begun(text), shapeBegun(text))
	for _, one := range slices.Backward(found) {
		if one.end > at && one.start <= at { // This part is masked already, so it need not be held back.
			at = one.end
		}
	}
	return at
}

// rescan says how much must be searched again after text[changed:] has changed. Matches that end
// at or before final stay valid, and the new search must begin at from.
func (m *Masker) rescan(changed int, found []match) (final, from int) {
	const context = 400 // longer than an unfinished token, and than the gap between two lines of a key
	final = changed - context - 2*m.values.longest
	from = final
	for _, one := range slices.Backward(found) {
		if one.end <= from {
			break
		} else if one.end > final || one.source == keySource { // A key's lines are found only from its BEGIN line.
			from = min(from, one.start-context-m.values.longest)
		}
	}
	return final, max(from, 0)
}
