package prompts

// PromptSigns holds the characters in which the prompts of shells and REPLs end.
// It can stand in a regular expression's character class as it is.
const PromptSigns = "$#%>❯❮➜➤»›λ→▶⟩"

// EndsInPromptSign reports whether a line ends in one of [PromptSigns], apart from spaces.
func EndsInPromptSign(line string) bool { return endsInOneOf(line, PromptSigns) }
