package settings

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// lineIndex maps a key's path, joined by NUL, to the line that first names it.
// A list's item has its number as the last part.
type lineIndex map[string]int

func keyLines(text []byte) lineIndex {
	index := lineIndex{}
	var parser unstable.Parser
	var heading []string
	line, counted := 1, 0
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		isHeading := expression.Kind != unstable.KeyValue
		var path []string
		if !isHeading {
			path = slices.Clone(heading)
		}
		for parts := expression.Key(); parts.Next(); {
			offset := int(parts.Node().Raw.Offset)
			line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
			path = append(path, string(parts.Node().Data))
			if key := strings.Join(path, "\x00"); len(path) <= maxDepth && index[key] == 0 {
				index[key] = line
			}
			path = path[:min(len(path), maxDepth+1)]
		}
		if isHeading {
			heading = path
		} else if value := expression.Value(); value.Kind == unstable.Array && len(path) < maxDepth {
			for i, items := 0, value.Children(); items.Next(); i++ {
				if item := items.Node(); item.Kind == unstable.String {
					offset := int(item.Raw.Offset)
					line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
					index[strings.Join(path, "\x00")+"\x00"+strconv.Itoa(i)] = line
				}
			}
		}
	}
	return index
}

// maxDepth is that of the deepest key, hosts.NAME.ssh.
const maxDepth = 3

// find returns a key's line. A key in an inline table gets the table's.
func (index lineIndex) find(path []string) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if line := index[strings.Join(path, "\x00")]; line > 0 {
			return line
		}
	}
	return 1
}
