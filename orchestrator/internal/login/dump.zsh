# Runs after the person's start-up files. profile.go describes what it prints.
builtin emulate -R zsh
builtin unset HISTFILE
() {
  local __cuemux_name
  for __cuemux_name in ${(k)parameters}; do
    case $parameters[$__cuemux_name] in
      ((scalar|integer)*export*) builtin printf 'env %s\0%s\0' $__cuemux_name "${(P)__cuemux_name}" ;;
      (*(special|local|readonly|undefined)*) ;;
      (*) builtin printf 'variable %s\0' $__cuemux_name; builtin typeset -p -- $__cuemux_name; builtin printf '\0' ;;
    esac
  done
  builtin printf 'variable fpath\0fpath=(%s)\0' "${(j: :)${(@q)fpath}}"
  for __cuemux_name in ${(k)functions}; do
    builtin printf 'function %s\0' $__cuemux_name; builtin functions -- $__cuemux_name; builtin printf '\0'
  done
  for __cuemux_name in ${(k)aliases}; do
    builtin printf 'alias %s\0%s\0' $__cuemux_name "$aliases[$__cuemux_name]"
  done
  builtin printf 'builtin %s\0\0' ${(k)builtins} $reswords
  builtin printf 'end\0\0'
} >&7
# exec keeps the logout files from running.
exec /bin/sh -c :
