package entry

import "errors"

// macOS has no namespaces, and so neither keepers nor holders.

func keep(string, []string, []string) error { return errors.ErrUnsupported }

func hold() int { return cannotStart }
