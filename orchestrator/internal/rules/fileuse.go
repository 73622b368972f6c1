package rules

import (
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
)

// fileProgram describes a program whose operands are files. Only these are held
// to rules about files, as in Claude Code: a program that is given .env to load,
// and does not show it, goes on working.
type fileProgram struct {
	access Access
	// script means that the first operand is a pattern or a program, unless one of
	// the flags in givesScript has supplied that.
	script      bool
	givesScript string
	// valued lists the flags whose value is no file, and reads and writes those whose value is.
	valued, reads, writes string
	// inPlace lists the flags with which it edits what it reads.
	inPlace string
	// copies means that it reads all operands but the last, which is the destination.
	copies bool
}

const searchValued = "-e --regexp -A -B -C -m --max-count --include --exclude --exclude-dir"

var (
	searcher = fileProgram{access: Read, script: true, givesScript: "-e --regexp -f --file", valued: searchValued, reads: "-f --file"}
	awk      = fileProgram{access: Read, script: true, givesScript: "-f", valued: "-F -v", reads: "-f"}
	sed      = fileProgram{access: Read, script: true, givesScript: "-e --expression -f --file", valued: "-e --expression", reads: "-f --file", inPlace: "-i --in-place"}
)

var filePrograms = map[string]fileProgram{
	"grep": searcher, "egrep": searcher, "fgrep": searcher, "zgrep": searcher, "git grep": searcher,
	"awk": awk, "gawk": awk, "mawk": awk, "nawk": awk, "sed": sed, "gsed": sed,
	"rg":       {access: Read, script: true, givesScript: "-e --regexp -f --file --files", valued: searchValued + " -g --glob --iglob -t --type -T --type-not -r --replace", reads: "-f --file"},
	"jq":       {access: Read, script: true, givesScript: "-f --from-file", valued: "--indent", reads: "-f --from-file"},
	"yq":       {access: Read, script: true, inPlace: "-i --inplace"},
	"perl":     {script: true, givesScript: "-e -E", valued: "-e -E", inPlace: "-i"},
	"diff":     {access: Read, valued: "-x --exclude -I --label"},
	"ls":       {access: Read, valued: "-I --ignore --hide"},
	"sort":     {access: Read, valued: "-k -t", writes: "-o --output"},
	"git diff": {access: Read, valued: "-S -G", writes: "--output"},
	"cp":       {access: Edit, copies: true, writes: "-t --target-directory"},
	"mv":       {access: Edit, copies: true, writes: "-t --target-directory"},
	"touch":    {access: Edit, valued: "-r -d -t"},
	"truncate": {access: Edit, valued: "-s --size -r"},
	"mkdir":    {access: Edit, valued: "-m"},
}

var (
	plainReaders = strings.Fields("base64 bat cat cd cksum cmp column comm cut expand file find fmt fold head hexdump join less md5sum more nl numfmt od paste pr rev" +
		" sha1sum sha256sum sha512sum shasum stat strings tac tail tsort unexpand uniq wc xxd zcat")
	plainEditors = strings.Fields("rm rmdir shred tee unlink")
)

// fileUse is one file that a command names, and what it does to it.
type fileUse struct {
	access Access
	word   string
}

// filesOf returns the files that a command names, if it is a file program.
func filesOf(program string, args []string) []fileUse {
	if at := subcommandIndex(program, args); program == "git" && at < len(args) {
		// A pathspec with a colon, such as :!.env, most often leaves a file out.
		program, args = "git "+args[at], slices.DeleteFunc(slices.Clone(args[at+1:]), func(arg string) bool { return strings.HasPrefix(arg, ":") })
	}
	p, known := filePrograms[program]
	switch {
	case known:
	case slices.Contains(plainReaders, program):
		p.access = Read
	case slices.Contains(plainEditors, program):
		p.access = Edit
	default:
		return nil
	}
	if program == "find" {
		return findUses(args)
	}
	return p.uses(args)
}

// findUses returns the folders that find searches, and the files named by tests such as -newer.
func findUses(args []string) (uses []fileUse) {
	inTests := false
	for i, arg := range args {
		inTests = inTests || len(arg) > 2 && shellcmd.IsFlag(arg)
		isCompared := i > 0 && shellcmd.IsFlag(args[i-1]) && (strings.Contains(args[i-1], "newer") || args[i-1] == "-samefile")
		if !inTests || isCompared {
			uses = append(uses, fileUse{Read, arg})
		}
	}
	return uses
}

func (p fileProgram) uses(args []string) (uses []fileUse) {
	var operands []string
	edits := false
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if flag == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		if !shellcmd.IsFlag(flag) {
			operands = append(operands, args[i])
			continue
		}
		letters, _, _ := strings.Cut(flag[1:], ".") // as in -pi.bak
		// In perl's -Mstrict the letters are a module's name, and in -Ci a value.
		groupHasI := isLetters(letters) && strings.Contains(letters, "i") && letters[0] >= 'E' && letters[0] != 'M'
		edits = edits || p.inPlace != "" && (shellcmd.ListsFlag(p.inPlace, flag) || groupHasI)
		p.script = p.script && !shellcmd.ListsFlag(p.givesScript, flag)
		reads, writes := shellcmd.ListsFlag(p.reads, flag), shellcmd.ListsFlag(p.writes, flag)
		reads = reads || joined && (strings.HasSuffix(flag, "-file") || strings.HasSuffix(flag, "-from")) // as in --files0-from=FILE
		if !joined && i+1 < len(args) && (reads || writes || shellcmd.ListsFlag(p.valued, flag)) {
			i++
			value = args[i]
		}
		if reads {
			uses = append(uses, fileUse{Read, value})
		} else if writes {
			uses = append(uses, fileUse{Edit, value})
		}
	}
	if p.script && len(operands) > 0 {
		operands = operands[1:]
	}
	for i, word := range operands {
		if p.access != "" {
			uses = append(uses, fileUse{p.access, word})
		}
		if edits {
			uses = append(uses, fileUse{Edit, word})
		}
		if last := len(operands) - 1; p.copies && i < last { // the last may be a folder
			uses = append(uses, fileUse{Read, word}, fileUse{Edit, operands[last] + "/" + shellcmd.ProgramName(word)})
		}
	}
	return uses
}

func isFileProgram(program string) bool {
	_, known := filePrograms[program]
	return known || slices.Contains(plainReaders, program) || slices.Contains(plainEditors, program)
}
