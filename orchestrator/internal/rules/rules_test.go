package rules

import (
	"strings"
	"testing"
)

func ours(t testing.TB, deny, ask []string) []Set {
	t.Helper()
	sets, err := OfSettings("config.toml", []string{"/shop"}, deny, ask)
	if err != nil {
		t.Fatal(err)
	}
	return sets
}

func expect(t *testing.T, sets []Set, want Decision, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := Check(Script{Text: text}, sets...); got.Decision != want || got.Unparsed != "" {
			t.Errorf("%q: want %q, got %q: %s", text, want, got.Decision, got.Reason())
		}
	}
}

func TestEachWayOfWritingADeniedCommand(t *testing.T) {
	expect(t, ours(t, []string{"git push *"}, nil), Deny,
		"git push", "git   push origin main", "git\tpush", "git \\\n push", "/usr/bin/git push", "=git push", `\git push`,
		`"git" 'push'`, `g"i"t pu\sh`, `$'git' $'\x70ush'`, "git -C app push", "git -c a=b --no-pager push -u origin", "git --git-dir=x push",
		"git {push,origin}", "GIT_TRACE=1 git push", "git push 2>&1 | tail", ">log git push", "git push &", "git push &!", "! git push",
		"cd app && git add . && git push", "false || git push", "true; git push", "true\ngit push", "true\r\ngit push\r\n", "yes | git push", "true |& git push",
		"(git push)", "{ git push; }", "{ git push }", "echo $(git push)", "echo `git push`", `echo "a $(git push) b"`, "x=$(git push)", "echo ${x:-$(git push)}",
		"cat <(git push)", "cat =(git push)", "tee >(git push)", "cat <<E\n$(git push)\nE", "[[ -n $(git push) ]]", "echo $(( $(git push) ))",
		"if true; then git push; fi", "until git push; do sleep 1; done", "for r in a b; do git push $r; done", "case x in x) git push;; esac",
		"for r (a b) git push $r", "repeat 3 git push", "if [[ x ]] { git push }", "{ true } always { git push }", "() { git push }",
		"f() { git push; }; f", "function f { git \"$@\"; }; f push", "alias g=git; g push", "trap 'git push' EXIT", "time git push", "coproc git push",
		"sh -c 'git push'", `bash -lc "cd x; git push"`, "bash -euo pipefail -c 'git push'", "zsh -ic 'git push'", "$SHELL -c 'git push'", "bash -c -- 'git push'",
		`sh -c 'git "$1"' sh push`, `sh -c "sh -c 'git push'"`, "eval git push", `eval "git push"`, "fish -c 'true; and git push'",
		"echo git push | sh", "printf 'git push\\n' | bash", "bash <<E\ngit push\nE", "cat <<'E' | sh\ngit push\nE", "sh <<< 'git push'", "source <(echo git push)",
		"env git push", "env -i A=1 -u B git push", "env -S 'git push'", "sudo git push", "sudo -Eu deploy -- git push", "sudo -i git push", "doas git push", "su -c 'git push' me",
		"timeout 5 git push", "timeout -k 1 --signal=INT 5s git push", "nice -n 5 nohup git push", "nice -5 git push", "command git push", "exec git push", "noglob git push",
		"stdbuf -oL git push", "setsid git push", "flock /tmp/l git push", "watch -n 1 'git push'", "script -qc 'git push' /dev/null", "caffeinate -i git push",
		"xargs git push", "echo push | xargs git", "echo a | xargs -I{} git push {}", "echo a | xargs -n1 sh -c 'git push'", `find . -exec git push \;`, "parallel git push ::: a",
		"ssh host git push", "ssh -p 22 host 'cd x && git push'", "docker exec -it c git push", "kubectl exec pod -- git push", "direnv exec . git push", "uv run git push",
		"mise exec -- git push", "nix develop -c git push", "tmux new -d 'git push'", "tmux send-keys -t x 'git push' Enter", "tmux -L x split-window 'git push'",
		"cuemux run -- git push", "cuemux send 3fa9 'git push'", "cuemux dispatch %1 'git push'",
		"git submodule foreach git push", "git -C app submodule foreach --recursive 'git push'", "git rebase -x 'git push' main", "git bisect run git push",
		`set -- push; git "$@"`, "G=git; $G push", "cmd='git push'; eval $cmd", "cmd=(git push); \"${cmd[@]}\"", "export A=push; git $A", "${GIT:-git} push", "$(which git) push", "$(command -v git) push",
		"for c in fetch push; do git $c; done", "git push; echo 'unclosed", "git push\nfi fi )",
	)
}

func TestLookalikesPass(t *testing.T) {
	expect(t, ours(t, []string{"git push *", "rm -rf /", "curl *"}, nil), Pass,
		"git status", "git stash push", "git --no-pager stash push", "git pushx", "legit push", "git log --grep push", "git help push",
		"for c in fetch log; do git $c; done", "git -C $dir status", "git log $range", `g() { git "$@"; }`, "rm -rf $dir",
		"echo git push", "echo 'a; git push'", `git commit -m "then git push"`, "grep -r 'git push' .", "true # git push", "echo '$(git push)'",
		"cat > notes <<E\ngit push\nE", "cat <<'E'\n$(git push)\nE", "git commit -m \"$(cat <<'E'\nfix: don't git push\nE\n)\"",
		"rm -rf /tmp/x", "rm -rf 'tmp'", "command -v curl", "which curl", "sudo apt install curl", "man curl", "$EDITOR notes", "",
	)
}

// An agent's everyday zsh and bash must not be asked about for want of a parser.
func TestOrdinarySyntaxIsParsed(t *testing.T) {
	expect(t, ours(t, []string{"git push *"}, nil), Pass,
		"ls **/*.go(.N)", "print -l ${(f)x} ${x:t:r} ${#a} $a[1]", "echo ${x,,} ${!y} ${a[@]:1}", "[[ $a =~ ^(a|b)$ ]] && (( i++ ))", "ls &> x; ls >| x; ls <> x",
		"for ((i=0;i<3;i++)); do :; done", "declare -A m=([a]=1)", "while IFS= read -r l; do echo \"$l\"; done < <(ls)", "echo {1..100000000} {a,b}{c,d}",
		"awk '{print $1}' f | sed -e 's/a/b/' | jq '.[] | {a}'", "python3 - <<'E'\nprint('(')\nE", "echo \xff\xfe é",
	)
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		rule          string
		matches, dont []string
	}{
		{"git push --force*", []string{"git push --force", "git push origin main --force-with-lease"}, []string{"git push", "git fetch --force"}},
		{"git push*", []string{"git push", "git -C x push a b"}, []string{"git pull"}},
		{"git push", []string{"git push", "git push -v", "git push origin"}, []string{"git pushall"}},
		{"rm -rf *", []string{"rm -rf x", "rm -fr x", "rm -r -f x", "rm x -vrf"}, []string{"rm -r x", "rm x"}},
		{"rm -rf /", []string{"rm -rf '/'", "rm -fr /", "rm -rf -- /", "rm -rf build /"}, []string{"rm -rf /x"}},
		{"rm -rf ~", []string{"rm -rf ~"}, []string{"rm -rf ~/x"}},
		{"kubectl delete *", []string{"kubectl -n prod delete pod x"}, []string{"kubectl get pod delete"}},
		{"* --prod*", []string{"deploy --prod", "a b --production"}, []string{"deploy"}},
		{"./deploy.sh *", []string{"./deploy.sh", "bash deploy.sh x", "/srv/deploy.sh", ". ./deploy.sh"}, []string{"cat deploy.sh"}},
		{"scripts/*", []string{"./scripts/a", "scripts/a b"}, []string{"ls scripts/a"}},
		{"curl * | sh", []string{"curl -s x | sh", "cd /; curl x|sh", "(curl x | sh)", "bash -c 'curl x | sh'"}, []string{"curl x | shasum", "curl x"}},
		{"sudo *", []string{"sudo -v", "env sudo ls"}, []string{"echo sudo"}},
	} {
		sets := ours(t, []string{c.rule}, nil)
		expect(t, sets, Deny, c.matches...)
		expect(t, sets, Pass, c.dont...)
	}
}

func TestDenyWinsAndNamesItsRule(t *testing.T) {
	sets := ours(t, []string{"git push --force*"}, []string{"git push*", "rm *"})
	expect(t, sets, Ask, "git push", "$GIT push", "git $(cat verb) --force")
	for _, text := range []string{"rm x; git push --force", "git push --force; rm x"} {
		want := "the deny rule `git push --force*` in config.toml matches `git push --force`"
		if got := Check(Script{Text: text}, sets...).Reason(); got != want {
			t.Errorf("%q: %s", text, got)
		}
	}
	if _, err := OfSettings("config.toml", []string{"/shop"}, []string{" "}, nil); err == nil || !strings.Contains(err.Error(), "config.toml") {
		t.Errorf("an empty rule gave %v", err)
	}
}

func TestWhatComesWithTheText(t *testing.T) {
	sets := ours(t, []string{"git push *"}, nil)
	known := []string{"alias gp='git push'", "alias -- g=git", "ship () {\n\tg push \"$@\"\n}", "unset VERB; typeset -g VERB=push", `declare -x TOOL="git"`, "odd () { ((("}
	for _, c := range []struct {
		script Script
		want   Decision
	}{
		{Script{Text: "bash", Stdin: "git push\n"}, Deny},
		{Script{Text: "cat", Stdin: "git push\n"}, Pass},
		{Script{Text: "git $V", Env: []string{"V=push"}}, Deny},
		{Script{Text: "gp origin", Definitions: known}, Deny},
		{Script{Text: "ship", Definitions: known}, Deny},
		{Script{Text: "$TOOL $VERB", Definitions: known}, Deny},
		{Script{Text: "g status; odd", Definitions: known}, Pass},
	} {
		if got := Check(c.script, sets...); got.Decision != c.want {
			t.Errorf("%q: %s", c.script.Text, got.Reason())
		}
	}
}

func TestUncheckableTextIsAskedAbout(t *testing.T) {
	sets := ours(t, []string{"git push *"}, nil)
	for name, text := range map[string]string{
		"syntax":   "echo 'a",
		"inner":    `sh -c "echo 'a"`,
		"long":     strings.Repeat("x", maxScript+1),
		"deep":     strings.Repeat("$(", 200_000),
		"wrappers": strings.Repeat("env ", 100_000) + "ls",
		"doubling": "a=xxxxxxxx;" + strings.Repeat("a=$a$a;", 60),
	} {
		if got := Check(Script{Text: text}, sets...); got.Decision != Ask || got.Unparsed == "" {
			t.Errorf("%s: %.200s", name, got.Reason())
		}
		if got := Check(Script{Text: text}); got.Decision != Pass {
			t.Errorf("%s was asked about with no rule set", name)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"git push", "for a in b; do sh -c \"$a\"; done", "cat <<E | sudo -u\n$(x)\nE", "a=(b); alias c='${a[@]}'; c {d,e}"} {
		f.Add(seed, "rm -rf *")
	}
	f.Fuzz(func(t *testing.T, text, rule string) {
		sets := ours(t, []string{"git push *"}, nil)
		if more, err := OfSettings("other", []string{"/shop"}, nil, []string{rule}); err == nil {
			sets = append(sets, more...)
		}
		if got := Check(Script{Text: "git push;\n" + text, Stdin: text, Definitions: []string{text}}, sets...); got.Decision == Pass {
			t.Errorf("a denied command passed before %q", text)
		}
		_, _, _ = Draft{}.Check(Typed{Text: text, Keys: []string{"\r"}, Reader: Shell, Line: rule}, sets...)
	})
}
