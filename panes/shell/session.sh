# Read before a session's command in sh. POSIX sh cannot list functions, so only the
# folder and exported variables carry over. dump.go describes the dump.
__cuemux_dump() (
  set +eux
  unset IFS
  for __cuemux_name in $(command -p awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print name }'); do
    case $__cuemux_name in _ | PWD | OLDPWD | SHLVL) continue ;; esac
    eval "printf 'export %s\\0%s\\0' $__cuemux_name \"\$$__cuemux_name\""
  done
  printf 'previous folder\0%s\0' "${OLDPWD-}"
  printf 'folder\0%s\0' "$PWD"
)
. "$__cuemux_dir/session" 2>/dev/null
__cuemux_dump >| "$__cuemux_dir/before" 2>/dev/null
