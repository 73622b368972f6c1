package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseSeconds reads a time that is not negative: "90", "1.5", "90s", "2m", "7d".
func ParseSeconds(text string) (time.Duration, error) {
	const longest = 100 * 365 * 24 * time.Hour
	number, unit := text, time.Second
	if days, ok := strings.CutSuffix(text, "d"); ok {
		number, unit = days, 24*time.Hour
	}
	count, err := strconv.ParseFloat(number, 64)
	d := time.Duration(max(-1, min(count*float64(unit), float64(longest))))
	if err != nil {
		d, err = time.ParseDuration(text)
	}
	switch {
	case err != nil || math.IsNaN(count):
		return 0, fmt.Errorf("%.40q is not a time; give seconds, such as 90", text)
	case d < 0:
		return 0, fmt.Errorf("%.40s is negative; give 0 or more seconds", text)
	}
	return d, nil
}

func parseTime(text string) (time.Duration, error) {
	d, err := ParseSeconds(text)
	if err == nil && d == 0 {
		err = errors.New("the time must be above 0")
	}
	return d, err
}

func parseOff(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "off", "0", "false", "no":
		return true, nil
	case "on", "1", "true", "yes":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither on nor off", text)
}

// parseAmount reads a positive count, with an optional K, M or G (powers of 1024).
func parseAmount(text string) (int64, error) {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
	scale := 1.0
	for i, unit := range []string{"K", "M", "G"} {
		if digits, ok := strings.CutSuffix(number, unit); ok {
			number, scale = digits, math.Pow(1024, float64(i+1))
		}
	}
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if amount := count * scale; err == nil && amount >= 1 && amount < 1<<60 {
		return int64(amount), nil
	}
	return 0, fmt.Errorf("%q is not an amount above 0, such as 64 or 256MB", text)
}

func parseHostTimeout(text string) (time.Duration, error) {
	d, err := ParseSeconds(text)
	if err == nil && d < time.Second {
		err = errors.New("give 1 or more seconds")
	}
	return d, err
}

// parseDelay reads a time in which 0 means at once.
func parseDelay(text string) (time.Duration, error) {
	d, err := ParseSeconds(text)
	return max(time.Millisecond, d), err
}
