# Read as BASH_ENV. The lines before this one have restored that variable.
# It keeps to bash 3.2, which macOS has.

# session.go describes the dump.
__cuemux_dump() {
  local __cuemux_name IFS=$' \t\n'
  for __cuemux_name in $(compgen -v); do
    case $__cuemux_name in
      __cuemux_* | _ | IFS | PWD | OLDPWD | SHLVL | BASH* | FUNCNAME | PIPESTATUS | LINENO | RANDOM | SRANDOM | SECONDS | \
        EPOCH* | SHELLOPTS | DIRSTACK | GROUPS | HISTCMD | COMP_*) continue ;;
    esac
    printf 'variable %s\0unset %s; ' "$__cuemux_name" "$__cuemux_name"
    declare -p -- "$__cuemux_name"
    printf '\0'
  done
  for __cuemux_name in $(compgen -A function -X '__cuemux_*'); do
    printf 'function %s\0' "$__cuemux_name"
    declare -f -- "$__cuemux_name"
    printf '\0'
  done
  for __cuemux_name in $(compgen -a); do
    printf 'alias %s\0' "$__cuemux_name"
    alias -- "$__cuemux_name"
    printf '\0'
  done
  printf 'folder\0%s\0' "$PWD"
}

__cuemux_end() {
  set +eux
  if [[ $# -gt 1 ]]; then printf '%s ' "$@" >| "$__cuemux_dir/stages"; fi
  if [[ -n $__cuemux_session ]]; then __cuemux_dump >| "$__cuemux_dir/after"; fi
}
trap '{ __cuemux_end "${PIPESTATUS[@]}"; } 2>/dev/null' EXIT

if [[ -r ${BASH_ENV-} ]]; then . "$BASH_ENV"; fi
if [[ -n $__cuemux_session ]]; then
  . "$__cuemux_dir/session" 2>/dev/null
  __cuemux_dump >| "$__cuemux_dir/before" 2>/dev/null
  shopt -s expand_aliases
fi
