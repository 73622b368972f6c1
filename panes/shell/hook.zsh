# Read as .zshenv. The lines before this one have restored ZDOTDIR.

# Prints a variable's declaration. zsh parses a list of words in quadratic time,
# so a long array is written as one string, which is split when it is read.
__cuemux_declare() {
  local __cuemux_type=$parameters[$1] __cuemux_flags=-ga
  if [[ $__cuemux_type != (array|association)(|-unique) ]] || (( ${#${(@P)1}} < 500 )); then
    builtin typeset -p -- $1
    return
  fi
  [[ $__cuemux_type == association* ]] && __cuemux_flags=-gA
  [[ $__cuemux_type == *-unique ]] && __cuemux_flags+=U
  local -a __cuemux_elements=("${(@Pkv)1}")
  local __cuemux_words="${(j: :)${(@qq)__cuemux_elements}}"
  builtin print -r -- "typeset $__cuemux_flags $1; __cuemux_words=${(qq)__cuemux_words}; $1=("'"${(@Q)${(z)__cuemux_words}}")'
}

# dump.go describes the dump.
__cuemux_dump() {
  builtin emulate -L zsh
  local __cuemux_name
  for __cuemux_name in ${(k)parameters}; do
    case $__cuemux_name:$parameters[$__cuemux_name] in
      (__cuemux_*|(_|0|PWD|OLDPWD|SHLVL|zshexit_functions):*|*:*(readonly*special|local|undefined)*) ;;
      (*:scalar(|-tied)(|-unique)-export(|-unique)|*:(scalar|integer)*export*special*)
        builtin printf 'export %s\0%s\0' $__cuemux_name "${(P)__cuemux_name}" ;;
      (*:scalar*special*)
        builtin printf 'variable %s\0%s=%q\0' $__cuemux_name $__cuemux_name "${(P)__cuemux_name}" ;;
      (*:*special*) ;;
      (*)
        builtin printf 'variable %s\0unset %s; ' $__cuemux_name $__cuemux_name
        __cuemux_declare $__cuemux_name
        builtin printf '\0' ;;
    esac
  done
  for __cuemux_name in ${(k)functions:#(__cuemux_*|TRAP*)}; do
    builtin printf 'function %s\0' $__cuemux_name
    builtin functions -- $__cuemux_name
    builtin printf '\0'
  done
  for __cuemux_name in ${(k)aliases} ${(k)galiases}; do
    builtin printf 'alias %s\0' $__cuemux_name
    builtin alias -L -- $__cuemux_name
    builtin printf '\0'
  done
  builtin printf 'previous folder\0%s\0' $OLDPWD
  builtin printf 'folder\0%s\0' $PWD
}

# Reports once, and not from a subshell. It writes by path, since the command
# may have closed or reused any descriptor.
__cuemux_end() {
  builtin emulate -L zsh
  (( ZSH_SUBSHELL || ${+__cuemux_ended} )) && return 0
  builtin typeset -g __cuemux_ended=1
  builtin printf '%s\0' $PWD ${=1} '' >> $__cuemux_dir/end
  [[ -n $__cuemux_session ]] && __cuemux_dump >| $__cuemux_dir/after
  return 0
}

# The EXIT trap sees the last pipeline, and keeps zsh from exec'ing the last
# command. The others serve when the command replaces it, and under set -e.
__cuemux_exit() { { __cuemux_end "${(j: :)pipestatus[@]}" } 2>/dev/null }
TRAPZERR() {
  { __cuemux_failed "${(j: :)pipestatus[@]}" $? } 3>&2 2>/dev/null
}
# Unlike bash, zsh says nothing of a program that crashes.
__cuemux_failed() {
  if [[ -o errexit ]]; then __cuemux_end "$1"; fi
  builtin emulate -L zsh
  if (( $2 > 128 )) && [[ ${signals[$2-127]} == (SEGV|ABRT|BUS|FPE|ILL|KILL) ]]; then
    builtin print -u3 "zsh: a command died of SIG${signals[$2-127]}"
  fi
  return 0
}
zshexit_functions+=(__cuemux_exit)
trap __cuemux_exit EXIT

# Without the hook zsh would exec the last program, which could then handle a
# Ctrl-C and exit as it likes. So the shell outlives a Ctrl-C that did not end the
# program, but only as long as no further command is to run.
__cuemux_interrupted() {
  builtin trap - INT
  (( $1 == 130 )) && builtin kill -INT $$
  return 0
}
__cuemux_on_interrupt='\__cuemux_interrupted $?; \builtin trap "(( \${+__cuemux_ended} )) || \\builtin kill -INT $$" DEBUG'

if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then
  builtin source "${ZDOTDIR-$HOME}/.zshenv"
fi
if [[ -r $__cuemux_dir/definitions ]]; then
  \builtin source "$__cuemux_dir/definitions" 2>/dev/null
fi
if [[ -n $__cuemux_session ]]; then
  \builtin source "$__cuemux_dir/session" 2>/dev/null
  \__cuemux_dump >| "$__cuemux_dir/before" 2>/dev/null
fi
if [[ -n $__cuemux_outlives ]]; then \builtin trap "$__cuemux_on_interrupt" INT; fi
\:
