package shellcmd

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Pattern returns the text that a command shares with its variants. Spacing,
// comments, numbers, quoted data and secrets are abstracted: `sleep  5` gives
// `sleep N`. Programs, subcommands and code (scripts after -c or -e,
// here-documents, remote commands) are kept, apart from the secrets in them.
func Pattern(command string) string {
	if len(command) > parseLimit {
		// A command this long nearly always writes out a file, so it has no variants.
		return fmt.Sprintf("%s… %x", Redact(command[:parseLimit/16]), sha256.Sum256([]byte(command)))
	}
	command = Redact(command)
	var out strings.Builder
	if withSyntax(command, func(file *syntax.File) error {
		abstract(file)
		return syntax.NewPrinter(syntax.SingleLine(true)).Print(&out, file)
	}) {
		return strings.TrimSpace(out.String())
	}
	return roughPattern(command)
}

// roughPattern is for a command that cannot be parsed. Code cannot then be told from data, so
// everything from the first quote or here-document on is kept.
func roughPattern(command string) string {
	command = strings.TrimSpace(command)
	end := strings.IndexAny(command, "'\"`\\<")
	if end < 0 {
		end = len(command)
	}
	words := strings.FieldsFunc(command[:end], func(c rune) bool { return c == ' ' || c == '\t' })
	for i := 1; i < len(words) && !takesOnlyCode(ProgramName(words[i-1])); i++ {
		if word := strings.TrimRight(words[i], ";)}"); abstractNumbers(word) == "N" {
			words[i] = "N" + words[i][len(word):]
		}
	}
	if end > 0 && isBlank(command[end-1]) {
		words = append(words, "")
	}
	return strings.Join(words, " ") + command[end:]
}

// abstract rewrites the data in a syntax tree, and leaves its code alone.
func abstract(file *syntax.File) {
	code := map[syntax.Node]bool{}
	var assignments []*syntax.Assign
	runsVariable := false
	visit := func(node syntax.Node) bool {
		if code[node] {
			return false
		}
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if call, ok := node.Y.Cmd.(*syntax.CallExpr); ok && isPipe(node) && runsStdin(unquoted(call.Args)) {
				code[node.X] = true
			}
		case *syntax.Redirect:
			return node.Hdoc == nil && !slices.Contains([]syntax.RedirOperator{syntax.WordHdoc, syntax.DplIn, syntax.DplOut}, node.Op)
		case *syntax.Assign:
			assignments = append(assignments, node)
			return false
		case *syntax.CallExpr:
			words := unquoted(node.Args)
			for i, role := range roles(words) {
				code[node.Args[i]] = role != data
				runsVariable = runsVariable || role == script && strings.Contains(words[i], "$")
				if role == subcommand {
					node.Args[i].Parts = []syntax.WordPart{&syntax.Lit{Value: words[i]}}
				}
			}
		case *syntax.Word:
			abstractWord(node)
		}
		return true
	}
	syntax.Walk(file, visit)
	// In `job='…'; eval $job` the assignment is the code.
	for i := 0; i < len(assignments) && !runsVariable; i++ {
		if value := assignments[i].Value; value != nil {
			syntax.Walk(value, visit)
		}
	}
}

func abstractWord(word *syntax.Word) {
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			part.Value = abstractNumbers(part.Value)
		case *syntax.SglQuoted:
			word.Parts[i] = &syntax.DblQuoted{}
		case *syntax.DblQuoted:
			part.Parts = slices.DeleteFunc(part.Parts, func(inner syntax.WordPart) bool { return !runsCommand(inner) })
		}
	}
}

func runsCommand(part syntax.WordPart) bool {
	for node := range syntax.Preorder(part) {
		if _, ok := node.(*syntax.CmdSubst); ok {
			return true
		}
	}
	return false
}

// abstractNumbers turns 5, 0.5, 30s and the 8 of -j8 into N. Digits inside a
// name, as in sha256 or test_2, stay.
func abstractNumbers(text string) string {
	var out strings.Builder
	inName := func(c byte) bool { return c != '-' && isNameByte(c) }
	for i := 0; i < len(text); {
		end := max(skip(text, i, inName), i+1)
		if i == 1 && text[0] == '-' && isLetter(text[1]) && end > 2 && skip(text, 2, isDigit) == end {
			end = 2
		}
		digits := skip(text, i, isDigit)
		if digits > i && digits+1 < len(text) && text[digits] == '.' && isDigit(text[digits+1]) {
			digits = skip(text, digits+1, isDigit)
			end = skip(text, digits, inName)
		}
		if digits > i && slices.Contains(units, text[digits:end]) {
			out.WriteByte('N')
		} else {
			out.WriteString(text[i:end])
		}
		i = end
	}
	return out.String()
}

var units = []string{"", "s", "ms", "m", "h", "d", "k", "K", "M", "G"}
