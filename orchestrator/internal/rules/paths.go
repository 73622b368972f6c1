package rules

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Access is what is done to a file.
type Access string

// The kinds of access. To edit is also to create, move or remove.
const (
	Read Access = "read"
	Edit Access = "edit"
)

// Files is what a rule such as Read(./.env) is about.
type Files struct {
	Access Access `json:"access"`
	// Pattern is in the syntax of .gitignore, but takes no notice of case. Except
	// holds the patterns that are taken out of it.
	Pattern string   `json:"pattern"`
	Except  []string `json:"except,omitempty"`
	// Roots are the folders in which the pattern holds, and From says what they are.
	Roots []string `json:"roots"`
	From  Origin   `json:"from,omitempty"`
}

// Origin says what the roots of a pattern are. The zero value is a fixed folder.
type Origin string

// The origins whose folder differs from one machine to another.
const (
	FromProject Origin = "project"
	FromHome    Origin = "home"
)

// OnThisMachine returns rules that were read on another machine, with this
// machine's home folder and this project in place of its own.
func OnThisMachine(sets []Set, project string) []Set {
	sets = slices.Clone(sets)
	for i := range sets {
		sets[i] = slices.Clone(sets[i])
		for n, p := range sets[i] {
			if p.files != nil && p.rule.Files.From != "" {
				files := *p.rule.Files
				files.Roots = []string{map[Origin]string{FromProject: project, FromHome: os.Getenv("HOME")}[files.From]}
				sets[i][n].rule.Files, sets[i][n].files = &files, compileFiles(files)
			}
		}
	}
	return sets
}

// Globs returns the pattern as absolute globs, in which ** is any number of folders.
func (f Files) Globs() (globs []string) {
	for _, root := range f.Roots {
		globs = append(globs, path.Join(root, strings.Join(segments(f.Pattern), "/")))
	}
	return globs
}

// fileSet is Files, prepared for matching. All its text is in lower case.
type fileSet struct {
	access  Access
	pattern []string
	except  [][]string
	roots   []string
	// followsShell means that the pattern also applies from the shell's current folder, if that is
	// inside a root.
	followsShell bool
}

func compileFiles(f Files) *fileSet {
	set := &fileSet{access: f.Access, pattern: segments(strings.ToLower(f.Pattern))}
	set.followsShell = f.From == FromProject && !strings.HasPrefix(f.Pattern, "/")
	for _, except := range f.Except {
		set.except = append(set.except, segments(strings.ToLower(except)))
	}
	for _, root := range f.Roots {
		set.roots = append(set.roots, strings.ToLower(root), strings.ToLower(withoutLinks(root)))
	}
	set.roots = slices.Compact(set.roots)
	return set
}

// segments splits a pattern. A lone name, or name/**, holds at any depth. Since
// a folder's pattern covers what it holds, a final /** is left off.
func segments(pattern string) []string {
	pattern = strings.TrimSuffix(strings.TrimSuffix(pattern, "/"), "/**")
	if !strings.Contains(pattern, "/") && pattern != "" {
		pattern = "**/" + pattern
	}
	return strings.FieldsFunc(strings.ReplaceAll(pattern, "[!", "[^"), func(r rune) bool { return r == '/' })
}

// cover reports whether the file, or a folder above it, is in the set.
func (s *fileSet) cover(file, shellDir string) bool {
	file, shellDir = strings.ToLower(file), strings.ToLower(shellDir)
	coveredFrom := func(root string) bool {
		rest, inside := within(root, file)
		if !inside {
			return false
		}
		names := strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })
		return startsWith(names, s.pattern) && !slices.ContainsFunc(s.except, func(except []string) bool { return startsWith(names, except) })
	}
	for _, root := range s.roots {
		if _, shellInside := within(root, shellDir); coveredFrom(root) || s.followsShell && shellInside && coveredFrom(shellDir) {
			return true
		}
	}
	return false
}

func within(dir, file string) (rest string, inside bool) {
	return strings.CutPrefix(file+"/", strings.TrimSuffix(dir, "/")+"/")
}

// startsWith reports whether a path's first names fit all of a pattern's segments.
func startsWith(names, pattern []string) bool {
	// A "**" takes as few names as it can, and one more each time that the rest does not fit.
	star, taken := -1, 0
	for n, s := 0, 0; s < len(pattern); {
		switch {
		case pattern[s] == "**":
			star, taken = s, n
			s++
		case n < len(names) && fitsName(pattern[s], names[n]):
			n, s = n+1, s+1
		case star >= 0 && taken < len(names):
			taken++
			n, s = taken, star+1
		default:
			return false
		}
	}
	return true
}

func fitsName(segment, name string) bool {
	matched, _ := path.Match(segment, name)
	return matched || segment == name // a folder such as [id] is often written as it is
}

// withoutLinks resolves the links in as much of a path as exists.
func withoutLinks(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
		return filepath.Join(dir, filepath.Base(file))
	}
	return file
}
