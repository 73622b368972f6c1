package secrets

import (
	"path"

	"cuemux/prompts/mask"
)

// OfVersion returns the secrets in an earlier version of a file, which is read only if it is a .env file.
func OfVersion(file string, read func() string) []mask.Secret {
	if !isEnvFile(path.Base(file)) {
		return nil
	}
	return ofEnvFile(file, textOf([]byte(read())))
}
