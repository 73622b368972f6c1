package shell

import (
	_ "embed" // the bridge
	"slices"
	"strings"
)

//go:embed bridge.sh
var bridge string

// Foreign is code that only another shell than the command's can run. Each call of
// one of its functions or aliases starts that shell, so both keep their meaning.
type Foreign struct {
	Shell Shell  `json:"shell"`
	Code  []byte `json:"code"`
	// Names are the functions and aliases that the command can call.
	Names []string `json:"names"`
}

// isName reports whether a word can be a variable's name.
func isName(word string) bool {
	return word != "" && (word[0] < '0' || word[0] > '9') && !strings.ContainsFunc(word, endsName)
}

func endsName(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }

// bridgeFor returns bridge.sh, set up for a dialect. Of the unexported variables, it passes
// between the shells only those that the foreign code mentions.
func (f *Foreign) bridgeFor(dialect string) string {
	shared := append(strings.FieldsFunc(string(f.Code), endsName), "REPLY")
	shared = slices.DeleteFunc(shared, func(name string) bool { return !isName(name) || isShellsOwn(name) || slices.Contains(zshOwn, name) })
	slices.Sort(shared)
	return "__cuemux_dialect=" + dialect + " __cuemux_shared=" + Quote(strings.Join(slices.Compact(shared), " ")) + "\n" + bridge
}

func (f *Foreign) calleeCode() string {
	code := f.bridgeFor(f.Shell.Dialect())
	if f.Shell.Dialect() == "bash" {
		code += "shopt -s expand_aliases extglob\n"
	}
	return code + string(f.Code)
}

func (f *Foreign) callerCode(dialect, scratch string) string {
	noStartupFiles := map[string]string{"zsh": "-f", "bash": "--norc"}[f.Shell.Dialect()]
	code := "__cuemux_dir=" + Quote(scratch) + " __cuemux_other=(" + Quote(string(f.Shell)) + " " + noStartupFiles + ")\n" + f.bridgeFor(dialect)
	for _, name := range f.Names {
		if Word(name) == name && !strings.ContainsAny(name, "=/%") {
			code += "__cuemux_offer " + Quote(name) + "\n"
		}
	}
	return code
}
