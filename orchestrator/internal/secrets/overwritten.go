package secrets

import (
	"slices"
	"time"

	"cuemux/prompts/mask"
)

// Overwritten is a .env file in which a mask has appeared.
type Overwritten struct {
	// Source is that of the first new mask.
	Path, Source string
	// Earlier is what the file held before, as written at Modified, or nil if it was not read then.
	Earlier  []byte
	Modified time.Time
}

// envFile is a .env file as it was last read.
type envFile struct {
	name     string
	data     []byte
	modified time.Time
	masks    []string
}

// readEnvFile is read for a .env file, which is also checked for new masks.
func (k *Keeper) readEnvFile(path, name string) {
	data, modified := k.read(path, func(text string) []mask.Secret { return ofEnvFile(name, text) })
	if len(data) == 0 { // unchanged, or in the middle of being rewritten
		return
	}
	last := k.envTexts[path]
	now := envFile{name, data, modified, new(mask.Masker).Written(textOf(data))}
	if at := slices.IndexFunc(now.masks, func(source string) bool { return !slices.Contains(last.masks, source) }); at >= 0 {
		k.overwritten = append(k.overwritten, Overwritten{path, now.masks[at], last.data, last.modified})
	}
	k.envTexts[path] = now
}

// Overwritten checks every .env file that has been read, and returns those that have gained a mask
// since the last call.
func (k *Keeper) Overwritten() (files []Overwritten) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for path, file := range k.envTexts {
		k.readEnvFile(path, file.name)
	}
	files, k.overwritten = k.overwritten, nil
	return files
}
