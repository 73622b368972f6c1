package confine

import "errors"

// watcher is not needed on macOS, whose sandbox goes by names.
type watcher struct{}

func newWatcher([]string) (*watcher, error) { return nil, errors.ErrUnsupported }

func (*watcher) next() ([]change, error) { return nil, errors.ErrUnsupported }

func (*watcher) close() {}
