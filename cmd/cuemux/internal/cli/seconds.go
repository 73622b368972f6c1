package cli

import (
	"time"

	"cuemux/orchestrator/config"
)

// seconds is a flag that takes a time: 90, 90s, 2m or 7d.
type seconds struct{ time.Duration }

func (s *seconds) Set(text string) (err error) {
	s.Duration, err = config.ParseSeconds(text)
	return err
}

func (s *seconds) String() string {
	if s.Duration == 0 {
		return "" // so that help names no default
	}
	return s.Duration.String()
}

func (*seconds) Type() string { return "time" }
