package prompts

import (
	"strings"

	"cuemux/prompts/lazy"
)

var (
	// Do you want to continue? [Y/n] Abort.      Proceed (y/N)? Aborted!
	abortedPattern = lazy.Regexp(`(?im)[\[(](?:y|yes)/(?:n|no)[\])][?: ]*\s*(?:abort|cancel)\pL*[.!]?\s*\z`)
	// EOFError: EOF when reading a line      Name: Aborted!
	endOfInputPattern = lazy.Regexp(`(?m)^EOFError\b.*\s*\z|[?:\]] *(?:Aborted!|EOF)\s*\z`)
)

// LeftUnanswered reports whether a command that had no input ended on a question. failed says that
// its status was not 0.
func LeftUnanswered(d Display, failed bool) bool {
	if strings.HasSuffix(d.Line, " ") && (endsInOneOf(d.Line, questionMarks) || failed && looksLikePrompt(d.Line)) {
		return true
	}
	return offersChoice(d.Line) || abortedPattern().MatchString(d.Tail) || failed && endOfInputPattern().MatchString(d.Tail)
}
