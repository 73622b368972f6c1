package main

import (
	"crypto/rand"
	"fmt"
)

// floodWithSecrets is the flood with much to look for in it.
func floodWithSecrets() comparison {
	const secrets = 100
	c := flood()
	prepare := c.prepare
	c.work = fmt.Sprintf("%s, with %d secrets known", c.work, secrets)
	c.prepare = func(l *lab) (work, floor step, err error) {
		for i := range secrets {
			l.Setenv(fmt.Sprintf("SERVICE%d_TOKEN", i), rand.Text())
		}
		return prepare(l)
	}
	return c
}
