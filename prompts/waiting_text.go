package prompts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cuemux/prompts/lazy"
)

// Text is the weakest evidence, and is consulted last. A prompt is recognised by its punctuation,
// which languages share. Words only decide which kind of prompt it is.
const (
	questionMarks = "?？؟"
	askingMarks   = questionMarks + ":：›»"
)

var (
	// [y/N]   (yes/no/[fingerprint])?   [J/n]   (y or n)   [y,n,q,a,d,e,?]?   [y]es, [n]o:
	choicePattern = lazy.Regexp(`(?i)(?:[\[(（]\s*(?:\[?\pL\]?|yes|oui|ja|sí|sim|да)\s*(?:[/|,]| or )\s*\[?(?:\pL|no|non|nein|não|нет)\]?(?:[/|,][^\s]*)?\s*[\])）]|\by/n\b|\[y\]es\b.*)[\s?？:：›»]*(?:[\[(]\pL+[\])][\s?:]*)?$`)
	// loading ...   42%   [=====>   ]   [3/10]
	progressPattern = lazy.Regexp(`(?:\S\s*(?:\.\.\.|…)|(?:^|[\s\[(.])\d+\s?%[\])]?|[=#-]{2}[=#>-]\s*\]?|\d/\d+[\])])\s*$`)
	// (Pdb)   In [1]:   SBCL's * and 0]   a block's next line: ... and ...:
	replPattern = lazy.Regexp(`^(?:\((?i:pdb\+*|gdb|lldb|dlv|cmd)\)|In \[\d+\]:|\*|\d+\]+|\s*\.\.\.:?|irb\(.*[*"'])\s*$`)
	// Name [guest]   package name: (demo)   ? Pick a name   Press any key
	questionPattern = lazy.Regexp(`(?:[:?] [\[(][^\])]*[\])] |\pL \[[^\]/%]*\] )$|^\? \S|(?i:\b(?:press|hit) (?:any key|\W?enter|\W?return))`)
	// ? Pick one
	// ❯ first
	menuPattern = lazy.Regexp(`(?m)^[\s│]*[❯›>●◉](?: +\S|[◯◉] )`)
	// ◆  Project name:
	// │  vite-project
	// └
	wizardPattern = lazy.Regexp(`(?m)^[◆▲] .*\n(?:│.*\n)+└.*\n?\z`)
	// ⠋ Resolving packages:   ◒  Resolving packages:
	spinnerPattern = lazy.Regexp(`^[\s│]*[⠁-⣿◐-◓◰-◷◜-◡] `)
	// press h to show help, press q to quit   › Press Enter to trigger a test run.
	keyOfferPattern = lazy.Regexp(`(?i)\bpress (?:\S|enter) to \pL.*\s*\z`)
	// :   (END)   --More--(12%)   Manual page ls(1) line 1
	pagerPattern = lazy.Regexp(`^:$|\(END\)\s*$|^--More--|^lines \d+-\d+|\(press h for help or q to quit\)`)
	// Words for a secret, in the commonest languages.
	secretPattern = lazy.Regexp(`(?i)pass(?:word|phrase| phrase|code|wort)|\b(?:pin|secret|token|api.key|senha)\b|kennwort|mot de passe|contraseña|wachtwoord|lösenord|hasło|пароль|密码|密碼|口令|パスワード|암호|비밀번호`)
	// Password file:   ~/token$   >>> if secret:
	notSecretPattern = lazy.Regexp(`(?i)(?:password|secret|token) (?:file|length|name|path)|[$#%❯](?: |$)|^(?:\S*> |In \[|\s*\.\.\.)`)
	consentPattern   = lazy.Regexp(`(?i)\b(?:overwrite|replace|remove|delete|continue|proceed|are you sure|is this ok)\b`)
)

func endsInOneOf(line, marks string) bool {
	last, size := utf8.DecodeLastRuneInString(strings.TrimRightFunc(line, unicode.IsSpace))
	return size > 0 && strings.ContainsRune(marks, last)
}

func looksLikePrompt(line string) bool {
	if line == "" || spinnerPattern().MatchString(line) {
		return false
	}
	return endsInOneOf(line, askingMarks) || looksLikeREPL(line) || offersChoice(line) || questionPattern().MatchString(line)
}

func looksLikeProgress(line string) bool { return progressPattern().MatchString(line) }

func looksLikeREPL(line string) bool {
	return line != "" && (EndsInPromptSign(line) && !looksLikeProgress(line) || replPattern().MatchString(line))
}

func looksLikeMenu(tail string) bool {
	return strings.ContainsAny(tail, questionMarks+"◆") && menuPattern().MatchString(tail)
}

func endsInWizardStep(tail string) bool { return wizardPattern().MatchString(tail) }

func offersKeys(tail string) bool { return keyOfferPattern().MatchString(tail) }

func offersChoice(line string) bool { return line != "" && choicePattern().MatchString(line) }

func asksConsent(line string) bool {
	return strings.ContainsAny(line, questionMarks) && consentPattern().MatchString(line)
}

func namesSecret(line string) bool {
	// Stars stand for what has been typed so far.
	line = strings.TrimRight(line, "*•")
	return looksLikePrompt(line) && secretPattern().MatchString(line) && !notSecretPattern().MatchString(line)
}

func isPagerLine(line string) bool { return line != "" && pagerPattern().MatchString(line) }

func isPager(program string) bool {
	return slices.Contains([]string{"less", "more", "most", "pager", "moar", "ov"}, program)
}

// asksOnlyForSecrets knows GnuPG, whose passphrase dialog fills the screen.
func asksOnlyForSecrets(program string) bool {
	return strings.HasPrefix(program, "pinentry") || strings.HasPrefix(program, "gpg")
}

// isEditor knows the programs whose command line looks like a pager's prompt.
func isEditor(program string) bool {
	return program == "vi" || strings.Contains(program, "vim")
}

// IsShell reports whether a program of this name is a shell.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "fish", "dash", "ksh", "tcsh", "nu"}, program)
}
