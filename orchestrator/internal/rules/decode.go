package rules

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// decodeJSON also takes comments and trailing commas.
func decodeJSON(text []byte, into any) error {
	text, err := hujson.Standardize(text)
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
