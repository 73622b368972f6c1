# Claude Code starts its Bash commands, hooks and MCP servers through this file, which
# CLAUDE_CODE_SHELL_PREFIX in its settings.json names. `cuemux install claude` wrote it.
# A hook there restores it if it is missing: `cuemux uninstall claude` removes all three.
# Without cuemux, everything runs as if this file were not there.
_cuemux_program=@PROGRAM@
_cuemux_own_prefix=@OWN@

# `pkill -f WORD` must not find WORD in its own shell's arguments or in ours. Claude Code sees to
# that only when it has no prefix, so such a script moves into a variable.
_cuemux_evaluate='eval "unset __0;$__0"'
_cuemux_script=$1
case $_cuemux_own_prefix:$1 in
":$_cuemux_evaluate") _cuemux_script=$__0 ;;
:*'&& pwd -P >| '*)
  case $1 in
  *pgrep* | *pkill* | *[!a-z]'ps '*)
    export __0="$1"
    exec "$0" "$_cuemux_evaluate"
    ;;
  esac
  ;;
esac

case $_cuemux_script in
*'&& eval '*'&& pwd -P >| '*)
  # cuemux says "claimed" before the command can start. If it does not, whether it
  # declined, crashed or is gone, the command has not run. The command's output goes to 3 and 4.
  if [ -x "$_cuemux_program" ]; then
    { _cuemux_said=$(CUEMUX_SCRIPT=$1 CUEMUX_OWN_PREFIX=$_cuemux_own_prefix exec "$_cuemux_program" __shell); } 3>&1 4>&2 2>/dev/null
    _cuemux_status=$?
    if [ "$_cuemux_said" = claimed ]; then exit "$_cuemux_status"; fi
  fi
  ;;
esac

if [ -n "$_cuemux_own_prefix" ]; then eval "exec $_cuemux_own_prefix \"\$1\""; fi

# Bash commands are for the person's shell. Only hooks and servers are told the project's folder.
case ${CLAUDE_PROJECT_DIR:+hook}:$_cuemux_script in
:* | *'/shell-snapshots/'* | *'&& pwd -P >| '*) exec "${SHELL:-/bin/sh}" -c "$1" ;;
esac
# A server has met no shell so far, and dash would drop a variable named like api-key.
if [ -z "$CLAUDE_PID" ] && [ -n "$BASH" ]; then exec "$BASH" --posix --norc -c "$1"; fi
exec /bin/sh -c "$1"
