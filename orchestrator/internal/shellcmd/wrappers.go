package shellcmd

// wrapper describes a program that runs the command in its arguments.
type wrapper struct {
	// valued lists the flags that take the next word, and scripts those whose
	// value is shell text.
	valued, scripts string
	// operands counts the words before the command, such as timeout's duration.
	operands int
	// after lists the flags that the command follows, whatever came before.
	after string
	// joins means that a shell gets the command's words as one text.
	joins bool
	// shell means that with no command it starts a shell, which reads its input.
	shell bool
	// transparent means that the command runs here as it is written, with the wrapper's input.
	transparent bool
	// elsewhere means that the command sees the files of another machine or a container.
	elsewhere bool
}

const (
	dockerFlags = "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --mount --platform --entrypoint"
	sudoFlags   = "-u --user -g --group -D --chdir -p --prompt -C -R -T -U -r -t"
	timeFlags   = "-s --signal -k --kill-after"
)

// wrappers is keyed by a program, or by a program and its subcommand.
var wrappers = map[string]wrapper{
	"-": {}, "builtin": {transparent: true}, "busybox": {}, "chronic": {}, "command": {transparent: true}, "coproc": {}, "nocorrect": {transparent: true}, "noglob": {transparent: true},
	"and": {}, "or": {}, "not": {}, "begin": {}, // fish
	"nohup": {transparent: true}, "setsid": {transparent: true}, "unbuffer": {}, "source": {}, ".": {}, "bunx": {}, "uvx": {valued: "--from --with"},
	"caffeinate": {valued: "-t -w", transparent: true},
	"chroot":     {operands: 1, elsewhere: true},
	"chrt":       {operands: 1},
	"doas":       {valued: sudoFlags, transparent: true},
	"env":        {valued: "-u --unset -C --chdir -P", scripts: "-S --split-string", transparent: true},
	"eval":       {joins: true},
	"exec":       {valued: "-a", transparent: true},
	"flock":      {valued: "-w --timeout -E", scripts: "-c --command", operands: 1},
	"gtime":      {valued: "-f --format -o --output", transparent: true},
	"gtimeout":   {valued: timeFlags, operands: 1, transparent: true},
	"ionice":     {valued: "-c --class -n --classdata", transparent: true},
	"nice":       {valued: "-n --adjustment", transparent: true},
	"nix-shell":  {scripts: "--run --command", operands: anyOperands},
	"npx":        {valued: "-p --package", scripts: "-c --call"},
	"parallel":   {valued: "-j --jobs -I -n", joins: true},
	"repeat":     {operands: 1},
	"runuser":    {valued: "-u --user -g", scripts: "-c --command"},
	"script":     {scripts: "-c --command", operands: 1},
	"ssh":        {valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", operands: 1, joins: true, shell: true, elsewhere: true},
	"sshpass":    {valued: "-p -f -d -P"},
	"stdbuf":     {valued: "-i -o -e", transparent: true},
	"strace":     {valued: "-e -o -p -s -u -E -P"},
	"su":         {scripts: "-c --command", operands: anyOperands, shell: true},
	"sudo":       {valued: sudoFlags, transparent: true, shell: true},
	"taskset":    {operands: 1},
	"time":       {valued: "-f --format -o --output", transparent: true},
	"timeout":    {valued: timeFlags, operands: 1, transparent: true},
	"watch":      {valued: "-n --interval", joins: true},
	"xargs":      {valued: "-I -J -L -n -P -s -d -a -E --max-args --max-procs --delimiter --arg-file"},
	"xvfb-run":   {valued: "-n -s -e -f"},

	"bundle exec": {}, "pipenv run": {}, "pnpm exec": {}, "poetry run": {}, "python -m": {}, "pnpm dlx": {}, "pipx run": {}, "bun x": {}, "npm x": {}, "yarn exec": {},
	"conda run":             {valued: "-n --name -p --prefix"},
	"cuemux run":            {valued: "--timeout --cwd --session --description --env --yield", joins: true},
	"cuemux dispatch":       {operands: 1, joins: true},
	"cuemux send":           {operands: 1, joins: true},
	"docker compose exec":   {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker compose run":    {valued: dockerFlags, operands: 1, elsewhere: true},
	"git bisect run":        {},
	"git rebase":            {scripts: "-x --exec", operands: anyOperands},
	"git submodule foreach": {joins: true},
	"mise exec":             {scripts: "-c --command", operands: anyOperands, after: "--"},
	"nix develop":           {operands: anyOperands, after: "-c --command"},
	"nix shell":             {operands: anyOperands, after: "-c --command"},
	"tmux split-window":     {valued: "-t -c -e -l -F", joins: true},
	"direnv exec":           {operands: 1},
	"docker container exec": {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker container run":  {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker-compose exec":   {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker-compose run":    {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker exec":           {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker run":            {valued: dockerFlags, operands: 1, elsewhere: true},
	"kubectl exec":          {valued: "-n --namespace -c --container --context", operands: 1, elsewhere: true},
	"npm exec":              {valued: "-p --package", scripts: "-c --call"},
	"podman exec":           {valued: dockerFlags, operands: 1, elsewhere: true},
	"podman run":            {valued: dockerFlags, operands: 1, elsewhere: true},
	"tmux new":              {valued: "-s -n -c -x -y -e -F", joins: true},
	"tmux new-session":      {valued: "-s -n -c -x -y -e -F", joins: true},
	"tmux new-window":       {valued: "-t -n -c -e -F", joins: true},
	"tmux send-keys":        {valued: "-t", joins: true},
	"uv run":                {valued: "--with --python -p --project --directory --group --extra --env-file"},
}

// anyOperands is for a program that takes its command only in a flag.
const anyOperands = 1 << 20
