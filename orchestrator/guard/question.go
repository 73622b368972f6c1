package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"cuemux/orchestrator/internal/rules"
	"cuemux/prompts"
)

// question is what a person is asked to allow. Without reasons it needs no answer.
type question struct {
	action, text, dir    string
	env                  []string
	stdin, setup, prompt string
	// asked is the question in the terminal that the text answers.
	asked   string
	reasons []string
	// subject ties an approval to what the question does not show: the terminal's identity.
	subject string
}

// add records a verdict. It returns an error for Deny, and keeps the reason for Ask.
func (q *question) add(verdict rules.Verdict) error {
	switch verdict.Decision {
	case rules.Deny:
		return errors.New("denied: " + prompts.Inert(verdict.Reason()))
	case rules.Ask:
		if !slices.Contains(q.reasons, verdict.Reason()) {
			q.reasons = append(q.reasons, verdict.Reason())
		}
	case rules.Pass:
	}
	return nil
}

// String returns the question as inert text. Lines that come from the agent get a margin, so that
// they cannot pass for cuemux's own. The reasons come last, where they stay in sight below a long
// command.
func (q question) String() string {
	var lines []string
	quote := func(title, text string) {
		if text == "" {
			return
		}
		quoted := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		lines = append(lines, prompts.Inert(title))
		for _, line := range quoted {
			lines = append(lines, "  | "+prompts.Inert(line))
		}
		if len(quoted) > 10 {
			lines = append(lines, fmt.Sprintf("  (%d lines)", len(quoted)))
		}
	}
	quote(q.action+"?", q.text)
	quote("In answer to:", q.asked)
	quote("Variables:", strings.Join(q.env, "\n"))
	quote("Standard input:", q.stdin)
	quote("Setup:", q.setup)
	quote("First prompt:", q.prompt)
	if q.dir != "" {
		lines = append(lines, "Folder: "+prompts.Inert(q.dir))
	}
	for _, reason := range q.reasons {
		lines = append(lines, "Why: "+prompts.Inert(reason))
	}
	return strings.Join(lines, "\n")
}

// formsOf splits a question into forms that fit a small terminal, since clients
// cut off a longer one and cannot scroll it. It returns nil if that takes too many.
func formsOf(text string) (forms []string) {
	const columns, mostRows, mostForms = 60, 14, 4
	title, body, _ := strings.Cut(text, "\n")
	rows := mostRows
	for line := range strings.SplitSeq(body, "\n") {
		needed := 1 + displaywidth.String(line)/columns
		if rows += needed; rows > mostRows {
			forms, rows = append(forms, ""), needed
		}
		if needed > mostRows || len(forms) > mostForms {
			return nil
		}
		forms[len(forms)-1] += "\n" + line
	}
	for i, form := range forms {
		forms[i] = title + form
		if len(forms) > 1 {
			forms[i] = fmt.Sprintf("%s (part %d of %d; it runs only if you allow each)%s", title, i+1, len(forms), form)
		}
	}
	return forms
}
