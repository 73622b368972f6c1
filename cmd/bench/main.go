// Command bench measures cuemux through its real binary over MCP, on the tmux
// backend with the database on. Each figure is a ratio of medians from one run in
// which the work and its floor take turns, and every reply is checked.
//
//	go run ./cmd/bench [-only REGEX] [-peer 'COMMAND LINE']...
//
// It exits with 1 when a ratio is above its limit. A new comparison is one file
// and one line in comparisons.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// step does the work once, checks it, and returns how long the measured part took.
type step func() (time.Duration, error)

// comparison is one row of the table.
type comparison struct {
	work, against string
	// limit must be reached, and aim should be. Both are ratios to the floor.
	limit, aim float64
	rounds     int
	// gap is the pause before each step. With a batch, that many steps of one
	// side run back to back before the other side's.
	gap   time.Duration
	batch int
	// prepare gets a lab of its own.
	prepare func(*lab) (work, floor step, err error)
}

func comparisons() []comparison {
	return []comparison{
		echoSpaced(),
		echoBackToBack(),
	}
}

func main() {
	only := flag.String("only", "", "run only the work whose name matches this `regex`")
	flag.Parse()
	if err := run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	binary, remove, err := build()
	if err != nil {
		return err
	}
	defer remove()
	fmt.Printf("%s/%s, %d cores\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Work | Median | Against | Median | Ratio | Limit | Aim |\n|---|---|---|---|---|---|---|")
	missed := 0
	for _, c := range comparisons() {
		if !chosen.MatchString(c.work) {
			continue
		}
		work, floor, err := c.measure(binary)
		if err != nil {
			return fmt.Errorf("%s: %w", c.work, err)
		}
		ratio := float64(work) / float64(floor)
		if ratio > c.limit {
			missed++
		}
		fmt.Printf("| %s | %s | %s | %s | %.2f | %g | %g |\n", c.work, milliseconds(work), c.against, milliseconds(floor), ratio, c.limit, c.aim)
	}
	if missed > 0 {
		return fmt.Errorf("%d ratios are above their limit", missed)
	}
	return nil
}

func (c comparison) measure(binary string) (work, floor time.Duration, err error) {
	err = inLab(binary, func(l *lab) error {
		workStep, floorStep, err := c.prepare(l)
		if err != nil {
			return err
		}
		medians, err := c.interleave(workStep, floorStep)
		if err == nil {
			work, floor = medians[0], medians[1]
		}
		return err
	})
	return work, floor, err
}

// interleave returns each step's median. The first round only warms up.
func (c comparison) interleave(steps ...step) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(steps))
	for round := range c.rounds + 1 {
		for i, do := range steps {
			time.Sleep(c.gap)
			for range max(1, c.batch) {
				took, err := do()
				if err != nil {
					return nil, err
				}
				if round > 0 {
					samples[i] = append(samples[i], took)
				}
			}
		}
	}
	medians := make([]time.Duration, len(steps))
	for i, taken := range samples {
		slices.Sort(taken)
		medians[i] = taken[len(taken)/2]
	}
	return medians, nil
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
