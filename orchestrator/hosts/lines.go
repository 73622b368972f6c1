package hosts

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// tag starts each line of ours, which tells it from what a login file prints.
const tag = "cuemux-link "

const (
	maxLine = 64 << 20
	// maxNoise bounds the untagged bytes before a tagged line.
	maxNoise = 256 << 10
)

func encode(message any) []byte {
	return slices.Concat([]byte("\n"+tag), marshal(message), []byte("\n")) // noise may have left a line unfinished
}

func marshal(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // messages hold only plain data
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

// lineReader reads tagged lines and skips others.
type lineReader struct {
	in *bufio.Reader
	// noise is the end of what was skipped.
	noise tail
}

var (
	errNoisy   = fmt.Errorf("it printed more than %d KB that is not from cuemux", maxNoise>>10)
	errTooLong = fmt.Errorf("it sent a message above the limit of %d MB", maxLine>>20)
)

// next returns a line without its tag and its newline.
func (r *lineReader) next() ([]byte, error) {
	var line []byte
	atLineStart := true
	for skipped := 0; skipped <= maxNoise; {
		chunk, err := r.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			_, _ = r.noise.Write(chunk)
			return nil, err
		}
		isOurs := line != nil || atLineStart && bytes.HasPrefix(chunk, []byte(tag))
		atLineStart = err == nil
		switch {
		case !isOurs:
			skipped += len(chunk)
			if string(chunk) != "\n" {
				_, _ = r.noise.Write(chunk)
			}
		case len(line)+len(chunk) > maxLine:
			return nil, errTooLong
		case err != nil:
			line = append(line, chunk...)
		default:
			line = append(line, chunk...)
			return line[len(tag) : len(line)-1], nil
		}
	}
	return nil, errNoisy
}

func (r *lineReader) decode(into any) error {
	line, err := r.next()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(line, into); err != nil {
		return fmt.Errorf("it sent a damaged message: %w", err)
	}
	return nil
}
