package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// decodeJSON also takes comments and trailing commas.
func decodeJSON(text []byte, into any) error {
	text, err := hujson.Standardize(bytes.Clone(text))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// decodeTOML gives a mistake's line.
func decodeTOML(text []byte, into any) error {
	err := toml.Unmarshal(text, into)
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// stringsIn returns a string, or the strings in a list. Other values are left out.
func stringsIn(value any) (all []string) {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		if text, ok := value.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
