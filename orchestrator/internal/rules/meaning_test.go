package rules

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestARuleCoversEachSpelling(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for _, c := range []struct {
		rule          string
		matches, dont []string
	}{
		{"git push --force*", []string{"git push -f", "git push -uf origin x", "git push origin +main", "git push origin +HEAD:main", "git $OPTS push -f"},
			[]string{"git push -u origin x", "git push -o f", "git push --follow-tags", "git push -oforce", "git fetch origin +main"}},
		{"git push -f", []string{"git push --force origin", "git push origin +x"}, []string{"git push --force-with-lease"}},
		{"git push --delete", []string{"git push origin :old", "git push -d origin old"}, []string{"git push origin a:b"}},
		{"git push origin main", []string{"git push -u origin HEAD:main", "git push origin a +refs/heads/main"}, []string{"git push origin main:topic", "git push origin main2"}},
		{"git branch -D", []string{"git branch --delete --force x", "git branch -df x"}, []string{"git branch -d x", "git branch -f x"}},
		{"git commit --no-verify", []string{"git commit -n", "git commit -anm x", "git commit --no-veri"}, []string{"git commit -m --no-verify", "git commit -mno", "git commit -am '-n'", "git commit --no-edit"}},
		{"git clean -ffdx", []string{"git clean -xdf", "git clean --force -d -x"}, []string{"git clean -fd"}},
		{"git add -A*", []string{"git add --all", "git stage -A"}, []string{"git add a", "git add -- -A"}},
		{"git add .", []string{"git add ./", "git add a ."}, []string{"git add .github", "git add ./a"}},
		{"git checkout -- .", []string{"git checkout -- ."}, []string{"git checkout main"}},
		{"git * --force*", []string{"git push --force"}, []string{"git commit -m 'use --force'"}},
		{"rm -rf", []string{"rm -Rf x", "rm --recursive --force x", "rm -f --rec x", "/bin/rm -vfR x"}, []string{"rm -r x", "rm -f -- -r", "git rm -rf x"}},
		{"rm -rf ~", []string{`rm -rf "$HOME"`, "rm -rf ${HOME}/", "rm -rf a b ~/", "rm -rf /home/me"}, []string{"rm -rf /home/me/x"}},
		{"rm -rf ${HOME}*", []string{"rm -rf ${HOME}/x", "rm -fr ~/x"}, []string{"rm -rf x"}},
		{"rm -rf ./*", []string{"rm -rf ./*"}, []string{"rm -rf x"}},
		{"sudo", []string{"sudo ls", "sudo"}, []string{"sudoku", "ls sudo"}},
		{"Bash(git push:*)", []string{"git push origin", "git push"}, []string{"git pushall"}},
		{"git push:*", []string{"git push origin"}, []string{"git pull"}},
		{"npm install", []string{"npm i x", "npm -g add x", "npm --prefix web i"}, []string{"npm ci", "npm run i", "npm info x"}},
		{"npm i*", []string{"npm install"}, []string{"npm test"}},
		{"npm i -g", []string{"npm install --global x", "npm install --location=global x"}, []string{"npm i x"}},
		{"pip install -U", []string{"pip3 install --upgrade x", "python3.12 -m pip install -qU x", "python -mpip install -U x"}, []string{"pip install x", "uv pip install -U x"}},
		{"docker rm -f", []string{"docker container rm --force x", "docker -H h container remove -vf x"}, []string{"docker rm x", "docker volume rm -f x"}},
		{"docker image rm", []string{"docker rmi x"}, []string{"docker rm x"}},
		{"docker compose down -v", []string{"docker-compose down --volumes", "docker compose -f a.yml down -v"}, []string{"docker compose down"}},
		{"docker run --network host", []string{"docker run --rm --net=host x", "docker container run --network host x"}, []string{"docker run --network=none x"}},
		{"kubectl delete --context=prod", []string{"kubectl --context prod delete pod"}, []string{"kubectl --context dev delete pod"}},
		{"*DROP TABLE*", []string{"psql -c 'DROP TABLE x'", "psql <<< 'DROP TABLE x'", "psql <<E\nDROP TABLE x;\nE"}, []string{"git commit -m 'DROP TABLE x'", "cat > a.sql <<E\nDROP TABLE x\nE"}},
		{"*HUSKY=0*", []string{"HUSKY=0 git commit", "export HUSKY=0"}, []string{"git commit"}},
		{"HUSKY=0 git", []string{"HUSKY=0 git commit"}, []string{"git commit -m 'no HUSKY=0 git here'"}},
		{"curl * | sh", []string{"curl x |\n sh", "curl 'a?b=c' | sh -s"}, []string{"git commit -m 'no curl x | sh here'", "cat > a.md <<'E'\ncurl x | sh\nE"}},
	} {
		if err := CheckOwn(c.rule); err != nil {
			t.Errorf("%s: %v", c.rule, err)
		}
		sets := ours(t, []string{c.rule}, nil)
		expect(t, sets, Deny, c.matches...)
		expect(t, sets, Pass, c.dont...)
	}
}

func TestAnUnknownProgramMayBeAWrapper(t *testing.T) {
	sets := ours(t, []string{"git add -A*", "curl", "rm -rf"}, nil)
	expect(t, sets, Ask, "fakeroot git add -A", "op run --env-file=x -- git add --all", "./with-env.sh prod curl x", "proxychains -q /usr/bin/curl x",
		"fakeroot sh -c 'cd x; rm -rf y'", "nodemon --exec 'rm -rf y'", "sudo --newflag value curl x", "fakeroot env A=1 rm -rf x", "git $VERB -A x",
		"asdf exec git add -A", "mise x node@20 -- curl x", "gh codespace ssh -- rm -rf x", "entr -s 'git add -A'")
	expect(t, sets, Deny, "hyperfine -w 3 ls 'git add -A'", "npx concurrently 'curl x' ls")
	expect(t, sets, Pass, "fakeroot git add a", "echo git add -A", "apt-get install -y curl jq", "tool install curl jq", "tool src/curl x", "pytest -k curl x",
		"notify 'git add -A failed'", "tool --with curl", "tool -c \"it's\"", "docker rm -rf x", "git $OPTS status", "git $OPTS add a")
}

func TestAScriptThatTheCallWritesIsRead(t *testing.T) {
	sets := ours(t, []string{"git push"}, nil)
	expect(t, sets, Deny,
		"cat > s.sh <<'E'\n#!/bin/sh\ngit push\nE\nchmod +x s.sh && ./s.sh", "cat <<E >s.sh\ngit push\nE\nbash -e s.sh", "echo 'git push' > /tmp/s; . /tmp/s",
		"printf '#!/usr/bin/env bash\\ngit %s\\n' push > s; ./s", "echo true > s; echo git push >> s; echo true >> s; sh < s", "tee s >/dev/null <<< 'git \"$1\"'; sh s push",
		"echo git push | tee s; cat s | sh", "{ echo cd x; echo git push; } > s; zsh s", "echo git push > a; mv a b; sh b", "echo git push > d/s; cd d && sh ./s",
		"echo git push > s; eval \"$(cat s)\"", "echo 'sh s; git push' > s; sh s",
	)
	expect(t, sets, Pass,
		"cat > s.sh <<'E'\ngit push\nE\nchmod +x s.sh; cat s.sh", "echo git push > s; echo ls > s; sh s", "echo git push > a/s; sh b/s",
		"cat > s <<'E'\n#!/usr/bin/python3\nprint('(')\nE\n./s", "echo git push > notes; shellcheck notes",
	)
}

func TestZshThatTheParserLacksIsReadInPieces(t *testing.T) {
	sets := ours(t, []string{"git push", "rm -rf", "curl"}, nil)
	expect(t, sets, Pass, "for f (*.go) wc -l $f", "for f (*.go) { echo \"$f; git push\"; git add ${f:r} }", "for p (curl wget) which $p 2>&1",
		"for f (**/*.go(.N)); do gofmt -l $f; done", "foreach f (a b)\n echo $f # it's\nend", "if [[ -f a && -f b ]] { ls } else { pwd }", "{ ls } always { pwd }")
	expect(t, sets, Deny, "for f (*.go) rm -fr $f", "for f ($(curl x)) echo $f", "for f (a) echo \"$(git push)\"", "zsh -c 'for f (a) { git push }'")
}

func TestGitsAliasesAreFollowed(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	setup := exec.Command("sh", "-ec", `git init -q app; git config --global alias.pf 'push -f'; git config --global alias.st status
		git -C app config alias.ship '!f() { git pf "$@"; }; f'; git config --global alias.loop loop`)
	setup.Dir = dir
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	sets := ours(t, []string{"git push --force"}, nil)
	for text, want := range map[string]Decision{
		"git pf": Deny, "git -C app ship": Deny, "cd app; git ship x": Deny, "git -c alias.x=push x -f": Deny, "git config alias.y 'push -f' && git y": Deny,
		"git st": Pass, "git ship": Pass, "git loop": Pass, "ssh host git pf": Pass,
	} {
		if got := Check(Script{Text: text, Dir: dir}, sets...); got.Decision != want {
			t.Errorf("%q: %s", text, got.Reason())
		}
	}
}

func TestRulesAboutFiles(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	project := home + "/shop"
	for _, name := range []string{".env", "a.txt", "prod.yml", "secrets/key", "web/x"} {
		if path := filepath.Join(project, name); os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal(name)
		}
	}
	if err := os.Symlink(".env", project+"/link"); err != nil {
		t.Fatal(err)
	}
	sets, err := OfSettings("config.toml", []string{project}, []string{"Read(./.env)", "Read(.env.*)", "Read(!.env.example)", "Read(secrets/**)", "Read(~/.ssh/**)",
		"Read(//etc/**/*.key)", "Edit(./prod.yml)", "Edit(db/migrations/**)"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for want, texts := range map[Decision][]string{
		Deny: {"head .env", "cat web/.env", "cd web && cat ../.ENV", "cat link", "cat .en*", "wc < .env", "grep -A 3 KEY .env", "grep -f .env a.txt", "cp .env x", "git diff -- .env",
			"f=.env; sh -c \"cat $f\"", "cat $PWD/.env.local", "ls secrets", "cat web/secrets/a", "cat ~/.ssh/id", "cat \"$HOME\"/.ssh/id", "cat /etc/a/b/c.key", "sudo cat .env",
			"diff --from-file=.env a.txt", "wc --files0-from=.env", "find . -newer .env",
			"sed -i s/a/b/ prod.yml", "sed -Ei.bak -e s/a/b/ prod.yml", "perl -pi -e 1 prod.yml", "echo >> prod.yml", "ls &> prod.yml", "tee -a prod.yml", "rm *.yml", "mv prod.yml x",
			"cp /tmp/prod.yml .", "sort -o prod.yml a.txt", "touch db/migrations/1.sql", "(cd /tmp); rm prod.yml"},
		Pass: {"cat .env.example", "cat prod.yml", "sed -n p prod.yml", "grep .env a.txt", "grep -A 3 .env a.txt", "grep -r --exclude .env x .", "echo .env >> .gitignore", "ls *", "ls -la",
			"find . -name .env", "source .env", "docker compose --env-file .env up", "git commit -m .env", "cp a.txt .env", "cd /tmp && cat .env", "ssh host cat .env",
			"cat ~/.sshrc", "touch web/db/migrations/1.sql", "ls 2>&1 >/dev/null", "cat secrets.go", "perl -Mstrict -e 1 prod.yml"},
	} {
		for _, text := range texts {
			if got := Check(Script{Text: text, Dir: project}, sets...); got.Decision != want {
				t.Errorf("%q: %s", text, got.Reason())
			}
		}
	}
	if CheckFile(Edit, project+"/prod.yml", sets...).Decision != Deny || CheckFile(Edit, project+"/.env", sets...).Decision != Pass {
		t.Error("CheckFile does not follow the Edit rules")
	}
	if CheckFile(Read, "/srv/app/.env", OnThisMachine(sets, "/srv/app")...).Decision != Deny {
		t.Error("a rule about the project does not hold for a host's")
	}
}

func TestARuleThatCanNeverMatchIsAMistake(t *testing.T) {
	for _, rule := range []string{"WebFetch(domain:x)", "Write(a)", "Bash()", "Bash(git push", "Read()", "mcp__x__y", "run_shell_command(rm)", "^git push", "git push$", `rm\s+-rf`,
		"git (push|pull)", "git {push,pull}", "git push.*", "git push --force.*", "git:* push", "--no-verify", "!ls", `""`} {
		if CheckOwn(rule) == nil {
			t.Errorf("%s was taken", rule)
		}
	}
	for _, rule := range []string{"*", "Bash", "rm -rf .*", "cat .env.*", "rm *.*", "mkfs.*", "npm run db:*", "Bash(echo $(date))", ":(){ :|:& };:", "Read([a-z]*.pem)", "find * -exec * {} *"} {
		if err := CheckOwn(rule); err != nil {
			t.Errorf("%s: %v", rule, err)
		}
	}
}

func TestTypingThroughTmuxIsFound(t *testing.T) {
	for text, want := range map[string]bool{
		"tmux send-keys -t %1 y Enter": true, "tmux -L x send y": true, `tmux setb y \; pasteb -t %1`: true, "sh -c 'sleep 1; tmux send-keys y'": true,
		"tmux ls": false, "echo tmux send-keys": false, "tmux capture-pane -p": false,
	} {
		if TypesThroughTmux(Script{Text: text}) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

// Each text gets a process of its own, whose peak memory the system tells.
func TestNoTextTakesTheRulesPast100MB(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, (maxScript-200)/len(unit)) }
	texts := map[string]func() string{
		"statements": func() string { return fill("a;") },
		"a block":    func() string { return "{ " + fill("a;") + " }" },
		"a pipeline": func() string { return fill("a|") + "a" },
		"words":      func() string { return fill("a ") },
		"flags":      func() string { return "git push " + fill("-uf ") },
		"variables":  func() string { return "cat <<E\n" + fill("$a") + "\nE" },
		"brackets":   func() string { return fill("(") },
		"braces":     func() string { return "echo " + fill("{a,b}{c,d}{e,f}{g,h}{i,j} ") },
		"broken":     func() string { return ")" + fill("a;") },
		"doubling":   func() string { return "a='x x';" + strings.Repeat(`a="$a $a"; rm $a;`, 40) },
		"arrays":     func() string { return "a=(x);" + strings.Repeat(`a=($a $a);`, 40) },
		"recursion":  func() string { return "f='eval \"$f\";" + strings.Repeat("a;", 7000) + "'; eval \"$f\"" },
		"files":      func() string { return "echo a > f;" + strings.Repeat("cat f f >> f;", 40) + "sh f" },
		"printf": func() string {
			return "printf '%999999999s" + strings.Repeat("x", 100_000) + "' " + strings.Repeat("a ", 20_000) + "| sh"
		},
	}
	if name := os.Getenv("RULES_TEXT"); name != "" {
		set, _ := Compile([]Rule{{Decision: Deny, Glob: "git push -d *", AsWritten: true}, {Decision: Deny, Glob: "curl * | sh"}, {Decision: Deny, Regexp: ".*zzz"}})
		Check(Script{Text: texts[name](), Dir: "/"}, append(ours(t, []string{"Read(.env)"}, nil), set)...)
		return
	}
	for name := range texts {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{"RULES_TEXT=" + name}
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %.500s", name, err, out)
		}
		peak := child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		if runtime.GOOS == "linux" { // it counts kilobytes, and macOS bytes
			peak <<= 10
		}
		if t.Logf("%s: %d MB, %v", name, peak>>20, child.ProcessState.UserTime()); peak > 100<<20 && !underRaceDetector() {
			t.Errorf("%s took %d MB", name, peak>>20)
		}
	}
}

// underRaceDetector reports whether this program keeps the detector's memory beside its own.
func underRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
