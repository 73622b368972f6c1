package prompts

// IsQuestion reports whether the program is held up until it gets an answer. A
// REPL, a pager or an editor may be left open for any time.
func (w Waiting) IsQuestion() bool {
	return w == Input || w == Password || w == Confirm || w == Approval
}
