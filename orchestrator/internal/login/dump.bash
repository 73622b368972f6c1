# Runs after the person's start-up files. profile.go describes what it prints.
# It keeps to bash 3.2, which macOS has.
builtin set +eu
builtin unset HISTFILE IFS
builtin set -f
{
  for __cuemux_name in $(builtin compgen -v); do
    case $__cuemux_name in
      BASH* | COMP* | FUNCNAME | GROUPS | HIST* | *RANDOM | SECONDS | LINENO | EPOCH* | PIPESTATUS | SHELLOPTS | DIRSTACK | \
        UID | EUID | PPID | OPT* | PS[0-4] | PROMPT_COMMAND | HOSTNAME | *TYPE | LINES | COLUMNS | _) continue ;;
    esac
    builtin printf 'variable %s\0' "$__cuemux_name"; builtin declare -p -- "$__cuemux_name"; builtin printf '\0'
  done
  for __cuemux_name in $(builtin compgen -e); do
    builtin printf 'env %s\0%s\0' "$__cuemux_name" "${!__cuemux_name}"
  done
  for __cuemux_name in $(builtin compgen -A function); do
    builtin printf 'function %s\0' "$__cuemux_name"; builtin declare -f -- "$__cuemux_name"; builtin printf '\0'
  done
  for __cuemux_name in $(builtin compgen -a); do
    builtin printf 'quoted-alias %s\0' "$__cuemux_name"; builtin alias -- "$__cuemux_name"; builtin printf '\0'
  done
  builtin printf 'builtin %s\0\0' $(builtin compgen -bk)
  builtin printf 'end\0\0'
} >&27 # keeper.bashDescriptor
# exec keeps the logout files from running.
exec /bin/sh -c :
