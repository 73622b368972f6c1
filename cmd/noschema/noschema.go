// Package jsonschema takes the place of the validator that mcp-go imports, through
// a replace line in cuemux's go.mod. The real one compiles five meta-schemas as a
// program loads, which was half of a server's start. cuemux checks arguments itself
// and never turns on mcp-go's validation, so nothing here is called.
package jsonschema

import (
	"errors"
	"io"

	"golang.org/x/text/message"
)

var errLeftOut = errors.New("JSON Schema validation is left out of this build; see the replace line in go.mod")

// The types that mcp-go names.
type (
	Compiler        struct{}
	Schema          struct{}
	ValidationError struct {
		error
		Causes           []*ValidationError
		InstanceLocation []string
		ErrorKind        interface{ LocalizedString(*message.Printer) string }
	}
)

func NewCompiler() *Compiler                      { return &Compiler{} }
func UnmarshalJSON(io.Reader) (any, error)        { return nil, errLeftOut }
func (*Compiler) AddResource(string, any) error   { return errLeftOut }
func (*Compiler) Compile(string) (*Schema, error) { return nil, errLeftOut }
func (*Schema) Validate(any) error                { return errLeftOut }
