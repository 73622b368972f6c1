package rules

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// expression is a rule of Gemini CLI in the form of a regular expression. Gemini matches it against
// the JSON of a call's arguments, in which it puts a NUL on both sides of each argument.
type expression struct {
	inJSON bool
	match  func(text string) (bool, error)
}

func compileExpression(text string, inJSON bool) (*expression, error) {
	if !inJSON {
		text = "^(?:" + text + ")"
	}
	re2, err := regexp.Compile(text)
	if err == nil {
		return &expression{inJSON, func(text string) (bool, error) { return re2.MatchString(text), nil }}, nil
	}
	// Older versions of Gemini use JavaScript's syntax, which has the lookahead that RE2 lacks.
	older, olderErr := regexp2.Compile(text, regexp2.ECMAScript)
	if olderErr != nil {
		return nil, err
	}
	older.MatchTimeout = time.Second
	return &expression{inJSON, func(text string) (bool, error) {
		const longest = 64 << 10 // backtracking keeps several words for each byte
		if len(text) > longest {
			return false, errTooLong
		}
		return older.MatchString(text)
	}}, nil
}

// decide returns the decision if the command matches, and Ask if that cannot be told.
func (e *expression) decide(command string, decision Decision) Decision {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(command) // any string can be encoded
	value := strings.TrimSuffix(encoded.String(), "\n")
	subjects := []string{value[1:] + "\x00}", command}
	if e.inJSON {
		subjects = []string{"{\x00\"command\":" + value + "\x00}", `{"command":` + value + "}"}
	}
	for _, subject := range subjects {
		if matched, err := e.match(subject); err != nil {
			return Ask
		} else if matched {
			return decision
		}
	}
	return Pass
}
