package install

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlFormat keeps comments and order. Blank lines and indents are evened out.
type yamlFormat struct{}

func (yamlFormat) parse(text []byte) (all map[string]any, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&all); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := decoder.Decode(new(any)); !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one YAML document")
	}
	return all, nil
}

func (yamlFormat) set(text []byte, path []string, settings []setting) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	var edited bytes.Buffer
	if document.Kind == 0 { // nothing but comments, which the parser drops
		for line := range strings.Lines(string(text)) {
			edited.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{}}}
	}
	entry := document.Content[0]
	for _, key := range path {
		entry = yamlMember(entry, key)
	}
	for _, s := range settings {
		node := yamlMember(entry, s.key)
		comment := node.LineComment
		if err := node.Encode(s.value); err != nil {
			return nil, err
		}
		if node.Kind == yaml.SequenceNode {
			node.Style = yaml.FlowStyle
		}
		node.LineComment = comment
	}
	return yamlText(&edited, &document)
}

func (yamlFormat) remove(text []byte, path []string) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	parent := document.Content[0]
	for _, key := range path[:len(path)-1] {
		parent = yamlMember(parent, key)
	}
	if at := slices.Index(parent.Content, yamlMember(parent, path[len(path)-1])); at > 0 {
		parent.Content = slices.Delete(parent.Content, at-1, at+1)
	}
	return yamlText(new(bytes.Buffer), &document)
}

func yamlText(edited *bytes.Buffer, document *yaml.Node) ([]byte, error) {
	encoder := yaml.NewEncoder(edited)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document), encoder.Close())
	return edited.Bytes(), err
}

// yamlMember returns the value of a key, which is added last if it is new.
func yamlMember(mapping *yaml.Node, key string) *yaml.Node {
	name := &yaml.Node{Kind: yaml.ScalarNode, Value: key}
	if len(mapping.Content) == 0 { // {}, or nothing at all
		name.HeadComment, mapping.LineComment = mapping.LineComment, ""
		mapping.Kind, mapping.Tag, mapping.Value, mapping.Style, mapping.Alias = yaml.MappingNode, "", "", 0, nil
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	value := &yaml.Node{}
	mapping.Content = append(mapping.Content, name, value)
	return value
}
