package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// digest recognises a prompt without holding its text. It ignores white space,
// which agents trim and expand.
type digest struct {
	Length int    `json:"length"`
	Sum    string `json:"sum"`
}

// hashBudget bounds the bytes that countIn hashes for one message.
const hashBudget = 64 << 20

func digestOf(text string) digest {
	squeezed := squeeze(text)
	if squeezed == "" {
		return digest{}
	}
	sum := sha256.Sum256([]byte(squeezed))
	return digest{len(squeezed), hex.EncodeToString(sum[:12])}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// countIn counts the copies of the prompt in a message. Agents join queued
// prompts into one message, so a copy may be any run of whole lines.
func (d digest) countIn(message string) (copies int) {
	var squeezed strings.Builder
	var starts []int
	isEnd := map[int]bool{}
	for line := range strings.Lines(message) {
		if line = squeeze(line); line != "" {
			starts = append(starts, squeezed.Len())
			squeezed.WriteString(line)
			isEnd[squeezed.Len()] = true
		}
	}
	free, budget := 0, hashBudget
	for _, start := range starts {
		end := start + d.Length
		if start < free || !isEnd[end] || budget < 0 {
			continue
		}
		budget -= d.Length
		if digestOf(squeezed.String()[start:end]) == d {
			copies, free = copies+1, end
		}
	}
	return copies
}
