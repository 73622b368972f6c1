package mask

import (
	"bytes"
	"encoding/binary"
	"sync"
)

const (
	// shortestValue is the shortest text that is ever hidden.
	shortestValue = 5
	// The search samples gram bytes once every stride, and the stride is as long as the shortest
	// value allows. Values shorter than sampledFrom are searched for one by one.
	gram, sampledFrom = 4, 8
	// A value whose end was cut off is still hidden if at least tellingPrefix bytes of it show.
	tellingPrefix = 16
)

// values finds given texts. Its time hardly depends on their number: most steps
// are one look into a small table of bits.
type values struct {
	bits *[1 << 10]uint64
	// grams is built when first needed, which for a short output is never.
	grams           func() map[uint32][]place
	short           []*pattern
	stride, longest int
}

type pattern struct {
	Secret
	text []byte // After and Value
}

// place says that a gram occurs at an offset in a pattern.
type place struct {
	*pattern
	offset int
}

func hash(key uint32) uint32 { return key * 0x9E3779B1 >> 16 }

func newValues(secrets []Secret) values {
	v := values{stride: tellingPrefix - gram + 1}
	var patterns []*pattern
	for _, secret := range secrets {
		p := &pattern{secret, []byte(secret.After + secret.Value)}
		switch {
		case len(p.text) < shortestValue || secret.Value == "":
			continue
		case len(p.text) < sampledFrom:
			v.short = append(v.short, p)
		default:
			v.stride = min(v.stride, len(p.text)-gram+1)
		}
		patterns, v.longest = append(patterns, p), max(v.longest, len(p.text))
	}
	if len(patterns) == 0 {
		return v
	}
	eachGram := func(visit func(key uint32, at place)) {
		for _, p := range patterns {
			for offset := range min(v.stride, len(p.text)-gram+1) {
				visit(binary.LittleEndian.Uint32(p.text[offset:]), place{p, offset})
			}
		}
	}
	v.bits = new([1 << 10]uint64)
	eachGram(func(key uint32, _ place) { v.bits[hash(key)>>6] |= 1 << (hash(key) & 63) })
	v.grams = sync.OnceValue(func() map[uint32][]place {
		grams := make(map[uint32][]place, v.stride*len(patterns))
		eachGram(func(key uint32, at place) { grams[key] = append(grams[key], at) })
		return grams
	})
	return v
}

// nextGram returns the first of the offsets at, at+step and so on whose gram may be a pattern's, or -1.
func (v *values) nextGram(text []byte, at, step int) int {
	for bits := v.bits; at+gram <= len(text); at += step {
		if h := hash(binary.LittleEndian.Uint32(text[at : at+gram])); bits[h>>6]&(1<<(h&63)) != 0 {
			return at
		}
	}
	return -1
}

// find appends the values that start at from or later. With cutOff, a prefix of at least
// tellingPrefix bytes counts too.
func (v *values) find(found []match, text []byte, from int, cutOff bool) []match {
	if v.longest == 0 {
		return found
	}
	for at := v.nextGram(text, from, v.stride); at >= 0; at = v.nextGram(text, at+v.stride, v.stride) {
		for _, p := range v.grams()[binary.LittleEndian.Uint32(text[at:])] {
			if start := at - p.offset; start >= from && len(p.text) >= sampledFrom {
				found = p.appendMatch(found, text, start, cutOff)
			}
		}
	}
	for _, p := range v.short {
		for at := from; ; at++ {
			next := bytes.Index(text[at:], p.text)
			if next < 0 {
				break
			}
			at += next
			found = p.appendMatch(found, text, at, false)
		}
	}
	return found
}

func (p *pattern) appendMatch(found []match, text []byte, start int, cutOff bool) []match {
	same := 0
	for same < len(p.text) && start+same < len(text) && text[start+same] == p.text[same] {
		same++
	}
	end := start + same
	endsWord := end == len(text) || !isAlphanumeric(text[end])
	if whole := same == len(p.text); whole && (p.After == "" || endsWord) || cutOff && p.After == "" && same >= tellingPrefix && endsWord {
		return append(found, match{start: start + len(p.After), end: end, source: p.Source, value: string(p.text), known: true})
	}
	return found
}

// begun returns the offset of an unfinished value at the end of text, or else len(text).
func (v *values) begun(text []byte) int {
	if v.longest == 0 {
		return len(text)
	}
	from := max(0, len(text)-v.longest)
	from += bytes.LastIndexByte(text[from:], '\n') + 1
	for at := v.nextGram(text, from, 1); at >= 0; at = v.nextGram(text, at+1, 1) {
		for _, p := range v.grams()[binary.LittleEndian.Uint32(text[at:])] {
			if p.offset == 0 && len(text)-at < len(p.text) && bytes.HasPrefix(p.text, text[at:]) {
				return min(at+len(p.After), len(text))
			}
		}
	}
	return len(text)
}
