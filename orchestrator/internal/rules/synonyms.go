package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"cuemux/orchestrator/internal/shellcmd"
)

// globalValued lists the flags before a subcommand that take the next word.
var globalValued = map[string]string{
	"git":    "-C -c --git-dir --work-tree --namespace --config-env",
	"npm":    "--prefix -C -w --workspace --registry --loglevel --userconfig",
	"pip":    "--python --proxy --log --cache-dir --timeout",
	"docker": "-H --host -c --context --config -l --log-level",
}

// otherNames maps a program's subcommand to the other names that it has.
var otherNames = map[string]string{
	"git add": "stage",

	"npm install": "i, in, ins, inst, add, isntall", "npm ci": "clean-install, ic, install-clean",
	"npm uninstall": "un, unlink, remove, rm, r", "npm update": "up, upgrade", "npm link": "ln",
	"npm run": "run-script, rum, urn", "npm test": "t, tst", "npm exec": "x", "npm init": "create",
	"npm publish": "pub, publ, publi, publis", "npm ls": "list", "npm view": "v, info, show",
	"npm config": "c", "npm owner": "author", "npm dist-tag": "dist-tags", "npm adduser": "add-user",

	"docker run": "container run", "docker exec": "container exec", "docker create": "container create",
	"docker start": "container start", "docker stop": "container stop", "docker restart": "container restart",
	"docker kill": "container kill", "docker cp": "container cp", "docker commit": "container commit",
	"docker rm": "container rm, container remove", "docker ps": "container ls, container list, container ps",
	"docker rmi": "image rm, image remove", "docker images": "image ls, image list",
	"docker push": "image push", "docker pull": "image pull", "docker tag": "image tag",
	"docker build":     "image build, builder build, buildx build, buildx b",
	"docker volume rm": "volume remove", "docker network rm": "network remove",
}

// usualName is otherNames the other way round: "npm i" gives "install".
var usualName = sync.OnceValue(func() map[string]string {
	usual := map[string]string{}
	for key, names := range otherNames {
		program, subcommand, _ := strings.Cut(key, " ")
		for name := range strings.SplitSeq(names, ", ") {
			usual[program+" "+name] = subcommand
		}
	}
	return usual
})

// usualNames returns `npm install x` for `npm i x`, and `pip` for `pip3.12`.
func usualNames(program string, args []string) (string, []string) {
	if strings.TrimRight(program, "0123456789.") == "pip" {
		return "pip", args
	}
	if strings.HasPrefix(program, "python") && len(args) > 0 && args[0] == "-mpip" {
		return "pip", args[1:]
	}
	if program == "docker-compose" {
		return "docker", slices.Concat([]string{"compose"}, args)
	}
	if globalValued[program] == "" {
		return program, args
	}
	at := subcommandIndex(program, args)
	for end := min(at+2, len(args)); end > at; end-- {
		if usual := usualName()[program+" "+strings.Join(args[at:end], " ")]; usual != "" {
			return program, slices.Concat(args[:at], strings.Fields(usual), args[end:])
		}
	}
	return program, args
}

// sameFlags holds, for a program or a subcommand, groups of flags that mean the
// same. "-d+-f" stands for both together, and a final "=" marks a letter that
// takes the rest of its word as a value.
var sameFlags = map[string]string{
	"rm":    "-r -R --recursive, -f --force, -d --dir, -v --verbose",
	"cp":    "-r -R --recursive, -f --force",
	"mv":    "-f --force",
	"chmod": "-R --recursive",
	"chown": "-R --recursive",

	"git add":      "-A --all --no-ignore-removal, -f --force, -u --update, -p --patch, -i --interactive",
	"git branch":   "-d --delete, -f --force, -m --move, -c --copy, -D -d+-f, -M -m+-f, -C -c+-f",
	"git checkout": "-f --force, -p --patch, -b=, -B=",
	"git clean":    "-f --force, -n --dry-run, -e= --exclude",
	"git commit":   "-a --all, -n --no-verify, -m= --message, -F= --file, -s --signoff, -S= --gpg-sign, -C=, -c=, -u=",
	"git fetch":    "-f --force, -p --prune",
	"git pull":     "-f --force, -r --rebase",
	"git push":     "-f --force, -d --delete, -u --set-upstream, -n --dry-run, --all --branches, -o= --push-option",
	"git rebase":   "-i --interactive, -f --force-rebase, -x= --exec",
	"git reset":    "--hard, -p --patch",
	"git restore":  "-S --staged, -W --worktree, -s= --source",
	"git rm":       "-f --force, -n --dry-run",
	"git stash":    "-u --include-untracked, -a --all, -m= --message",
	"git switch":   "-f --force --discard-changes, -c= --create, -C= --force-create",
	"git tag":      "-d --delete, -f --force, -m= --message",
	"git worktree": "-f --force",

	"npm": "-g --global --location=global, -f --force, -D --save-dev, -S --save, -E --save-exact, -y --yes, -w= --workspace",
	"pip": "-U --upgrade, -r= --requirement, -e= --editable, -i= --index-url, -t= --target, -y --yes, -I --ignore-installed",

	"docker":         "-f --force, -a --all",
	"docker build":   "-f= --file, -t= --tag",
	"docker compose": "-v --volumes, -d --detach, -f= --file, -p= --project-name",
	"docker exec":    dockerRunFlags,
	"docker rm":      "-f --force, -v --volumes",
	"docker run":     dockerRunFlags,
}

const dockerRunFlags = "-v= --volume, -e= --env, -u= --user, -p= --publish, -w= --workdir, -d --detach, -i --interactive, -t --tty, --net --network"

// allSpellings returns a command's flags and every other way to write them. A
// flag with a value is there both alone and as "flag=value".
func allSpellings(program string, args []string) (flags []string) {
	const mostFlags = 256 // beyond these, flags are known only as they were written
	subcommand := subcommandOf(program, args)
	groups := cmp.Or(sameFlags[program+" "+subcommand], sameFlags[program])
	for i, arg := range args {
		if arg == "--" && groups != "" && program != "npm" {
			break
		}
		if !shellcmd.IsFlag(arg) {
			if program == "git" && subcommand == "push" {
				flags = append(flags, refspecFlags(arg)...)
			}
			continue
		}
		if len(flags) > mostFlags {
			flags = append(flags, arg)
			continue
		}
		names, value := splitFlag(arg, groups)
		if value == "" && i+1 < len(args) && !shellcmd.IsFlag(args[i+1]) {
			value = args[i+1]
		}
		flags = append(flags, names...)
		if last := names[len(names)-1:]; value != "" {
			for _, name := range withSynonyms(slices.Clone(last), groups) {
				flags = append(flags, name+"="+value)
			}
		}
	}
	return withSynonyms(flags, groups)
}

// refspecFlags returns the flag that git reads into `+main` or `:main`.
func refspecFlags(refspec string) []string {
	switch {
	case strings.HasPrefix(refspec, "+"):
		return []string{"--force"}
	case strings.HasPrefix(refspec, ":") && len(refspec) > 1:
		return []string{"--delete"}
	}
	return nil
}

// splitFlag takes the value off a flag. For a known program it also parts "-rf".
func splitFlag(word, groups string) (names []string, value string) {
	const longestGroup = 16
	if groups == "" || word[1] == '-' {
		name, value, _ := strings.Cut(word, "=")
		return []string{name}, value
	}
	for i := 1; i < min(len(word), longestGroup); i++ {
		letter := "-" + word[i:i+1]
		names = append(names, letter)
		if strings.Contains(" "+groups, " "+letter+"=") {
			return names, strings.TrimPrefix(word[i+1:], "=")
		}
	}
	return names, ""
}

// withSynonyms adds the other members of each group that has one of the flags.
func withSynonyms(flags []string, groups string) []string {
	if len(flags) == 0 || groups == "" {
		return flags
	}
	isMissing := func(name string) bool {
		return !slices.ContainsFunc(flags, func(flag string) bool { return flag == name || abbreviates(flag, name) })
	}
	for range 2 { // -D gives -d, which gives --delete
		for group := range strings.SplitSeq(groups, ", ") {
			members := strings.Fields(strings.ReplaceAll(group+" ", "= ", " "))
			if slices.ContainsFunc(members, func(member string) bool { return !slices.ContainsFunc(strings.Split(member, "+"), isMissing) }) {
				flags = append(flags, strings.Fields(strings.ReplaceAll(strings.Join(members, " "), "+", " "))...)
			}
		}
	}
	return flags
}

// abbreviates reports whether git and GNU programs would read flag as name: --rec as --recursive.
func abbreviates(flag, name string) bool {
	const shortest = len("--rec")
	// --force is a flag of its own, and not the start of --force-create.
	return len(flag) >= shortest && strings.HasPrefix(name, flag) && !strings.HasPrefix(name[len(flag):], "-")
}
