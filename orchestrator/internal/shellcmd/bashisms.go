package shellcmd

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// bashismSigns spare nearly every command the parser.
var bashismSigns = []string{"PIPESTATUS", "BASH_", "FUNCNAME", "[0]", "${!", ",}", "^}", "mapfile", "readarray", "shopt", "path", "read ", " -f", " -n", "=\"", "='", "=$("}

// bashOnlyFlags matches a command whose flag zsh lacks, or gives another meaning.
var bashOnlyFlags = regexp.MustCompile(`^(read( -\w+)* -[rse]*[pan]|export -f|(declare|local|typeset) -n)\b`)

// Bashisms describes each construct in a command that works in bash, and that zsh
// gets wrong, often silently. Quoted text, such as a script for `bash -c`, does not count.
func Bashisms(command string) (found []string) {
	if !slices.ContainsFunc(bashismSigns, func(sign string) bool { return strings.Contains(command, sign) }) {
		return nil
	}
	// What bash cannot parse was written for zsh.
	withDialect(syntax.LangBash, command, func(file *syntax.File) error {
		scan := bashismScan{lists: map[string]bool{}}
		syntax.Walk(file, func(node syntax.Node) bool {
			if bashism := scan.check(node); bashism != "" && !slices.Contains(found, bashism) {
				found = append(found, bashism)
			}
			return true
		})
		return nil
	})
	return found
}

type bashismScan struct {
	// lists holds the variables that were given several words in one string.
	lists map[string]bool
}

const pathIsTied = "the variable path is tied to PATH"

func (s bashismScan) check(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.ParamExp:
		return expansionBashism(node)
	case *syntax.Assign:
		if node.Name == nil || node.Value == nil {
			break
		}
		s.lists[node.Name.Value] = strings.ContainsAny(strings.TrimSpace(joinParts(node.Value.Parts)), " \n")
		if node.Name.Value == "path" && !node.Append && node.Index == nil {
			return pathIsTied
		}
	case *syntax.WordIter:
		if node.Name.Value == "path" {
			return pathIsTied
		}
		return s.unsplit(node.Items, true)
	case *syntax.DeclClause:
		if len(node.Args) > 0 && node.Args[0].Name == nil && node.Args[0].Value != nil {
			return flagBashism([]string{node.Variant.Value, node.Args[0].Value.Lit()})
		}
	case *syntax.CallExpr:
		words := unquoted(node.Args)
		switch {
		case len(words) == 0:
		case slices.Contains([]string{"mapfile", "readarray", "shopt"}, words[0]):
			return "there is no " + words[0]
		case words[0] == "read" && slices.Contains(words, "path"):
			return pathIsTied
		case words[0] == "read":
			return flagBashism(words)
		default:
			return s.unsplit(node.Args, false)
		}
	}
	return ""
}

func flagBashism(words []string) string {
	if match := bashOnlyFlags.FindString(strings.Join(words, " ")); match != "" {
		return "`" + words[0] + " -" + match[len(match)-1:] + "` means something else"
	}
	return ""
}

// unsplit finds a bare $name that bash would split into words. As an argument,
// that is likely to matter only where the command is not echo.
func (s bashismScan) unsplit(words []*syntax.Word, inLoop bool) string {
	if len(words) > 0 && !inLoop && (words[0].Lit() == "echo" || words[0].Lit() == "print") {
		return ""
	}
	for _, word := range words {
		if bare, is := word.Parts[0].(*syntax.ParamExp); is && len(word.Parts) == 1 && bare.Param != nil && !bare.Length && s.lists[bare.Param.Value] {
			return "$" + bare.Param.Value + " is not split into words"
		}
	}
	return ""
}

func expansionBashism(exp *syntax.ParamExp) string {
	if exp.Param == nil {
		return ""
	}
	index, _ := exp.Index.(*syntax.Word)
	switch name := exp.Param.Value; {
	case slices.Contains([]string{"PIPESTATUS", "BASH_REMATCH", "BASH_SOURCE", "FUNCNAME"}, name):
		return "$" + name + " is empty"
	case index != nil && index.Lit() == "0":
		return "arrays start at 1, so ${" + name + "[0]} is empty"
	case exp.Excl:
		return "there is no ${!name}"
	case exp.Exp != nil && slices.Contains([]syntax.ParExpOperator{syntax.UpperFirst, syntax.UpperAll, syntax.LowerFirst, syntax.LowerAll}, exp.Exp.Op):
		return "there is no ${name" + exp.Exp.Op.String() + "}"
	}
	return ""
}
