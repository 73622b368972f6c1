package conductor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"cuemux/store/textfile"
)

// conductorFile is what the conductor has written down about itself.
type conductorFile struct {
	path        string
	window, tab int
	ids         []string
}

// plansPath returns a path in the folder that iterm-mcp's users keep their files in.
func plansPath(parts ...string) (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(append([]string{home, ".claude", "plans"}, parts...)...), err
}

// readConductorFile returns an empty file if there is none. A file that cannot be read or parsed is
// an error, since it may name the very tab that is about to be typed into.
func readConductorFile() (conductorFile, error) {
	path, err := plansPath("inter-agent-sync", "conductor-active.txt")
	var text []byte
	if err == nil {
		text, err = textfile.Read(path)
	}
	var file conductorFile
	if err == nil {
		file, err = parseConductorFile(string(text))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return conductorFile{}, fmt.Errorf("the conductor file %s is unusable (%w); nothing is typed until it is fixed or removed", path, err)
	}
	file.path = path
	return file, nil
}

func parseConductorFile(text string) (file conductorFile, err error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i, line := range lines {
		line, _, _ = strings.Cut(strings.ReplaceAll(" "+line, "\t", " "), " #")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		key, value, found := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		key = normalID(key)
		if !found || key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return file, fmt.Errorf("line %d: %.60q is not key=value", i+1, line)
		}
		switch key {
		case "conductor_window":
			err = readPosition(&file.window, value)
		case "conductor_tab":
			err = readPosition(&file.tab, value)
		case "session_id", "also_refuse_self_for_resume_uuids":
			for _, id := range strings.FieldsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;[]{}", r) }) {
				if id = normalID(id); id != "" {
					file.ids = append(file.ids, id)
				}
			}
		}
		if err != nil {
			return file, fmt.Errorf("line %d: %s %w", i+1, key, err)
		}
	}
	if (file.window == 0) != (file.tab == 0) {
		return file, errors.New("it must give both conductor_window and conductor_tab, or neither")
	}
	return file, nil
}

func readPosition(into *int, value string) error {
	if value = normalID(value); value == "" {
		return nil
	}
	number, err := strconv.Atoi(value)
	switch {
	case err != nil || number < 1:
		return fmt.Errorf("is %.40q, not a number from 1", value)
	case *into != 0 && *into != number:
		return fmt.Errorf("is given twice, as %d and %d", *into, number)
	}
	*into = number
	return nil
}

// normalID drops the spaces, quotes and capitals that people add.
func normalID(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'“”‘’`, r) }))
}
