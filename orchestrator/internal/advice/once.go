package advice

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Once remembers the notes that a process gives only one time. Its zero value is ready to use.
type Once struct {
	init sync.Once
	said *lru.Cache[string, struct{}]
}

// Note returns a list with the note the first time that it is given it, and then nil.
func (o *Once) Note(note string) []string {
	o.init.Do(func() { o.said, _ = lru.New[string, struct{}](64) }) // fails only for a size below 1
	if said, _ := o.said.ContainsOrAdd(note, struct{}{}); said {
		return nil
	}
	return []string{note}
}
