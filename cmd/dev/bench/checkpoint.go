package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// writing may write, and so has the project scanned before and after it.
const writing = "touch .gitignore"

func checkpointIn(files int, size string, rounds int) comparison {
	return comparison{
		work: "a writing command among " + size + " unchanged files", against: "`git status` there", limit: 2.5, aim: 1, rounds: rounds, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			if err := fill(l.Work, files); err != nil {
				return nil, nil, err
			}
			work, err = prepareWriting(l)
			return work, l.running("nothing to commit", "git", "status"), err
		},
	}
}

func checkpointBesideModules() comparison {
	return comparison{
		work: "a writing command beside an ignored `node_modules` of 30,000 files", against: "the same without", limit: 1.1, aim: 1, rounds: 100, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			bare, err := l.twin()
			if err == nil {
				err = fill(l.Work+"/node_modules", 30_000)
			}
			if err == nil {
				floor, err = prepareWriting(bare)
			}
			if err == nil {
				work, err = prepareWriting(l)
			}
			return work, floor, err
		},
	}
}

// checkpointSpace is what commands add to the checkpoints of a project.
func checkpointSpace(l *lab) ([]figure, error) {
	if err := fill(l.Work, 1000); err != nil {
		return nil, err
	}
	write, err := prepareWriting(l)
	if err != nil {
		return nil, err
	}
	used := func() (kilobytes float64) {
		_ = filepath.Walk(l.State+"/checkpoints", func(_ string, info os.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				kilobytes += float64(info.Size()) / 1024
			}
			return nil
		})
		return kilobytes
	}
	before := used()
	for i := 0; i < 100 && err == nil; i++ {
		_, err = write()
	}
	return []figure{{"space that 100 commands which change nothing add to checkpoints", used() - before, "KB", 1}}, err
}

// fill writes files of 2 KB, ten to a folder.
func fill(dir string, files int) error {
	for i := range files {
		folder := fmt.Sprintf("%s/part%d/module%d", dir, i/500, i/10)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(fmt.Sprintf("%s/file%d.go", folder, i), []byte(strings.Repeat(fmt.Sprintf("%9d\n", i), 200)), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// prepareWriting commits the project, and checks that a change in it is found.
func prepareWriting(l *lab) (step, error) {
	const commit = "git init -q; echo node_modules > .gitignore; git add -A; git -c gc.auto=0 -c user.name=a -c user.email=a@example.com commit -qm first"
	if out, err := l.Command("sh", "-ec", commit).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("git: %w: %s", err, out)
	}
	client, err := l.serve()
	if err != nil {
		return nil, err
	}
	if _, err = callText(client, "zsh", args{"command": "touch new", "yield_after": 120}, "created new"); err == nil {
		_, err = callText(client, "zsh", args{"command": "rm new"}, "deleted new")
	}
	return calling(client, "zsh", args{"command": writing}, "exit=0"), err
}
