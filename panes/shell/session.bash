# Read before a session's command in bash. It keeps to bash 3.2, which macOS has.

__cuemux_dump_variables() {
  if [[ $BASH_VERSION == 3.* ]]; then printf 'declarations of bash 3\0'; else printf 'declarations\0'; fi
  declare -p -- "$@"
  printf '\0'
  for __cuemux_name; do printf 'export %s\0%s\0' "$__cuemux_name" "${!__cuemux_name}"; done
}

# dump.go describes the dump. It runs in a subshell.
__cuemux_dump() {
  set +eux
  local __cuemux_name IFS=$' \t\n' __cuemux_exported
  # bash takes quadratic time to list its variables, also before each $(…). So
  # the inherited ones are taken by name, and out of the way.
  __cuemux_dump_variables PWD $__cuemux_inherited
  unset -v $__cuemux_inherited
  __cuemux_dump_variables $(compgen -v -X '__cuemux_*')
  __cuemux_exported=$(declare -Fx)$'\n'
  for __cuemux_name in $(compgen -A function -X '__cuemux_*'); do
    [[ $__cuemux_name == trap ]] && continue
    printf 'function %s\0' "$__cuemux_name"
    declare -f -- "$__cuemux_name"
    case $__cuemux_exported in *" $__cuemux_name"$'\n'*) printf 'export -f -- %q' "$__cuemux_name" ;; esac
    printf '\0'
  done
  for __cuemux_name in $(compgen -a); do
    printf 'alias %s\0' "$__cuemux_name"
    alias -- "$__cuemux_name"
    printf '\0'
  done
  if shopt -q extglob; then printf 'option extglob\0__cuemux_extglob=-s\0'; else printf 'option extglob\0__cuemux_extglob=-u\0'; fi
  printf 'previous folder\0%s\0' "${OLDPWD-}"
  printf 'folder\0%s\0' "$PWD"
}

# A function that uses extglob needs it to be read, and to run, so that option carries over.
if shopt -q extglob; then __cuemux_extglob=-s; else __cuemux_extglob=-u; fi
shopt -s extglob
. "$__cuemux_dir/session" 2>/dev/null
shopt "$__cuemux_extglob" extglob
(__cuemux_dump) >| "$__cuemux_dir/before" 2>/dev/null
shopt -s expand_aliases

# bash has one EXIT trap. The command's own runs after ours, with its $? and
# options intact, so the session is saved even if that trap calls exit.
__cuemux_return() { return "$1"; }
trap() {
  builtin trap "$@" || return
  if [[ $BASH_SUBSHELL != 0 || $# == 0 || $1 == -[lpP] ]]; then return 0; fi
  local __cuemux_theirs
  if [[ $1 == -- ]]; then shift; fi
  if [[ $# -gt 1 && $1 != - ]]; then __cuemux_theirs=$1; shift; else __cuemux_theirs=; fi
  case " $* " in *" "[Ee][Xx][Ii][Tt]" "* | *" 0 "* | *" SIGEXIT "*)
    builtin trap "$__cuemux_on_exit"$'\n'"$__cuemux_theirs" EXIT ;;
  esac
}
