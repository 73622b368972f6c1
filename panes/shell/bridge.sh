# shellcheck shell=bash disable=SC1090,SC2086,SC2154,SC2296
# Lets bash call zsh's functions, and
# zsh bash's. Both read this file, bash from 3.2 on. The callee gets the arguments, the folder and
# the variables, and hands back the status and its changes to the folder and the variables.

# Sets __cuemux_kind to "plain" or "exported" for a variable that holds ordinary text.
__cuemux_classify() {
  __cuemux_kind=
  case $1 in _ | PWD | OLDPWD | SHLVL | SHELLOPTS | BASH* | ZSH_* | __cuemux_* | *[!A-Za-z0-9_]*) return 0 ;; esac
  if [[ $__cuemux_dialect == zsh ]]; then
    case ${parameters[$1]-} in
      *readonly*) ;;
      scalar*export*) __cuemux_kind=exported ;;
      scalar | scalar-local | integer) __cuemux_kind=plain ;;
    esac
  else
    case $__cuemux_exported in
      *$'\n'"$1"$'\n'*) __cuemux_kind=exported ;;
      *) case $1 in *UID | PPID | OPT* | PS[0-4] | *TYPE | HOSTNAME) ;; *) [[ -z ${!1+set} ]] || __cuemux_kind=plain ;; esac ;;
    esac
  fi
}

# Prints one line of code for each variable that is shared or exported.
__cuemux_variables() (
  set +eux -f
  IFS=$' \n'
  if [[ $__cuemux_dialect == zsh ]]; then
    emulate zsh -o sh_word_split
    __cuemux_exported=${(k)parameters[(R)*export*]}
  else
    __cuemux_exported=$'\n'$(compgen -e)$'\n'
  fi
  for __cuemux_name in $__cuemux_shared $__cuemux_exported; do
    __cuemux_classify "$__cuemux_name"
    [[ -n $__cuemux_kind ]] && eval "__cuemux_value=\$$__cuemux_name"
    case $__cuemux_kind in
      plain) printf '%s=%q\n' "$__cuemux_name" "$__cuemux_value" ;;
      exported) printf '%s=%q; export %s\n' "$__cuemux_name" "$__cuemux_value" "$__cuemux_name" ;;
    esac
  done
)

# Evaluates each line of its input separately, so that a read-only variable spoils no other. With
# an argument, it unsets each line's variable instead.
__cuemux_apply() {
  local __cuemux_line
  while IFS= read -r __cuemux_line; do
    if [[ $# -gt 0 ]]; then __cuemux_line="unset ${__cuemux_line%%=*}"; fi
    eval "$__cuemux_line" || :
  done
}

# The callee's side. Its arguments are the call's file, a name and that name's arguments.
__cuemux_answer() {
  local __cuemux_file=$1 __cuemux_callee=$2 __cuemux_status
  shift 2
  __cuemux_apply <"$__cuemux_file.given" 2>/dev/null
  __cuemux_variables >"$__cuemux_file.before"
  eval "$__cuemux_callee \"\$@\""
  __cuemux_status=$?
  __cuemux_variables >"$__cuemux_file.after"
  printf '%s' "$PWD" >"$__cuemux_file.folder"
  return "$__cuemux_status"
}

# The caller's side. The arguments go through a file, where no search of the processes finds them.
__cuemux_call() {
  {
    local __cuemux_file __cuemux_word __cuemux_status=0 __cuemux_folder=
    __cuemux_file=$(command -p mktemp "$__cuemux_dir/call.XXXXXX")
    __cuemux_variables >"$__cuemux_file.given"
    {
      printf '. %q 2>/dev/null\n__cuemux_answer' "$__cuemux_dir/foreign"
      for __cuemux_word in "$__cuemux_file" "$@"; do
        case $__cuemux_word in
          '~'* | '='*) printf ' \\%.1s%q' "$__cuemux_word" "${__cuemux_word#?}" ;; # zsh expands these, which not every bash quotes.
          *) printf ' %q' "$__cuemux_word" ;;
        esac
      done
    } >|"$__cuemux_file"
  } 2>/dev/null
  __0=$__cuemux_file "${__cuemux_other[@]}" -c 'eval "unset __0; $(<"$__0")"' || __cuemux_status=$?
  {
    if [[ -s $__cuemux_file.folder ]]; then
      command -p grep -avxFf "$__cuemux_file.after" "$__cuemux_file.before" >|"$__cuemux_file" || :
      __cuemux_apply unset <"$__cuemux_file"
      command -p grep -avxFf "$__cuemux_file.before" "$__cuemux_file.after" >|"$__cuemux_file" || :
      __cuemux_apply <"$__cuemux_file"
      IFS= read -rd '' __cuemux_folder <"$__cuemux_file.folder" || :
      [[ $__cuemux_folder == "$PWD" ]] || builtin cd -- "$__cuemux_folder" || __cuemux_status=1
    fi
    command -p rm -f -- "$__cuemux_file" "$__cuemux_file".{given,before,after,folder}
    return "$__cuemux_status"
  } 2>/dev/null
}

# Defines a function that calls the other shell's, unless this one has a builtin of that name.
__cuemux_offer() {
  if [[ $__cuemux_dialect == zsh ]]; then
    [[ -z ${builtins[$1]-} ]] || return 0
  elif enable -- "$1" 2>/dev/null; then
    return 0
  fi
  eval "function $1 { __cuemux_call '$1' \"\$@\"; }"
}
