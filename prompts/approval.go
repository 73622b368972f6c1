package prompts

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Approval means that cuemux itself waits, for a person to allow a command.
const Approval Waiting = "approval"

// ApprovalPrompt is the last line wherever a person is asked for approval.
const ApprovalPrompt = "cuemux: allow it? (y/n, Return)"

// ShowsApproval reports whether a screen ends in the approval prompt. The prompt
// may be wrapped, and followed by a frame or a status line.
func ShowsApproval(screen string) bool {
	const lastRows = 4
	rows := strings.FieldsFunc(screen, func(r rune) bool { return r == '\n' })
	var end string
	for i, taken := len(rows)-1, 0; i >= 0 && taken < lastRows; i-- {
		if row := withoutSpace(rows[i]); row != "" {
			end, taken = row+end, taken+1
		}
	}
	return strings.Contains(end, withoutSpace(ApprovalPrompt))
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// Inert returns one line of text in which every character can be seen and none
// acts: controls, invisible characters and bad bytes become Go escapes. Unlike
// Printable it drops nothing, since a person must see all that they approve.
func Inert(text string) string {
	var inert strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsPrint(r) && r != utf8.RuneError {
			inert.WriteRune(r)
		} else {
			inert.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		}
		text = text[size:]
	}
	return inert.String()
}
