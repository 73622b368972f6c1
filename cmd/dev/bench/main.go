// Command bench measures cuemux through its real binary over MCP, on the tmux
// backend with the database on. Each figure is a ratio of medians from one run in
// which the work and its floor take turns, and every reply is checked.
//
//	go run ./cmd/dev/bench [-only REGEX] [-peer 'COMMAND LINE']...
//
// It exits with 1 when a ratio is above its limit. A new comparison is one file
// and one line in comparisons.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// settle is the pause between calls that are not back to back.
const settle = 80 * time.Millisecond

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
		echoAgainstClaude(),
		echoWithRules(),
		echoWithSlowZshrc(),
		echoOnHost(),
		echoInNewWindow(),
		echoBackToBack(),
		sessionWithManyVariables(),
		promptShown(),
		promptSilent(),
		replInPane(),
		replInTask(),
		listingTabs(),
		flood(),
		floodWithSecrets(),
		floodInTerminal(),
		serverStart(),
		echoInACrowd(),
		listInACrowd(),
		readNearTheEnd(),
		fullHistory(),
		checkpointIn(15_000, "15,000", 30),
		checkpointIn(150_000, "150,000", 7),
		checkpointBesideModules(),
	}
}

// figure is an amount that has no floor to be compared with. A limit of 0 is none.
type figure struct {
	name  string
	value float64
	unit  string
	limit float64
}

func main() {
	var peers []string
	only := flag.String("only", "", "run only the work that matches this `regex`; the later tables are memory, sandbox, checkpoints, prefix, run, quiet, hosts, day and peers")
	flag.Func("peer", "also run the same work on the MCP server that this `command line` starts", func(line string) error {
		peers = append(peers, line)
		return nil
	})
	flag.Parse()
	if err := run(*only, peers); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only string, peers []string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	binary, remove, err := build()
	if err != nil {
		return err
	}
	defer remove()
	fmt.Printf("%s/%s, %d cores\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	err = errors.Join(printComparisons(binary, chosen), printFigures(binary, chosen))
	if chosen.MatchString("day") {
		err = errors.Join(err, printDay(binary))
	}
	if len(peers) > 0 && chosen.MatchString("peers") {
		err = errors.Join(err, inLab(binary, func(l *lab) error { return besidePeers(l, peers) }))
	}
	return err
}

func printComparisons(binary string, chosen *regexp.Regexp) (failures error) {
	fmt.Println("\n| Work | Median | Against | Median | Ratio | Limit | Aim |\n|---|---|---|---|---|---|---|")
	for _, c := range comparisons() {
		if !chosen.MatchString(c.work) {
			continue
		}
		work, floor, err := c.measure(binary)
		if err == nil {
			ratio := float64(work) / float64(floor)
			fmt.Printf("| %s | %.2f ms | %s | %.2f ms | %.2f | %g | %g |\n", c.work, milliseconds(work), c.against, milliseconds(floor), ratio, c.limit, c.aim)
			err = within(ratio, c.limit)
		}
		if errors.Is(err, errNotHere) {
			fmt.Fprintf(os.Stderr, "%s: %v\n", c.work, err)
		} else if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.work, err))
		}
	}
	return failures
}

func printFigures(binary string, chosen *regexp.Regexp) (failures error) {
	fmt.Println("\n| What | Amount | Limit |\n|---|---|---|")
	for _, set := range []struct {
		name    string
		measure func(*lab) ([]figure, error)
	}{
		{"memory", footprint},
		{"sandbox", sandboxCost},
		{"checkpoints", checkpointSpace},
		{"prefix", prefixCost},
		{"run", commandLineCost},
		{"quiet", quietWait},
		{"hosts", hostCost},
	} {
		if !chosen.MatchString(set.name) {
			continue
		}
		failures = errors.Join(failures, inLab(binary, func(l *lab) error {
			figures, err := set.measure(l)
			for _, f := range figures {
				limit := ""
				if f.limit > 0 {
					limit, err = fmt.Sprint(f.limit), errors.Join(err, within(f.value, f.limit))
				}
				fmt.Printf("| %s | %g %s | %s |\n", f.name, math.Round(f.value*10)/10, f.unit, limit)
			}
			return err
		}))
	}
	return failures
}

func within(value, limit float64) error {
	if value > limit {
		return fmt.Errorf("%.2f is above the limit of %g", value, limit)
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

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
