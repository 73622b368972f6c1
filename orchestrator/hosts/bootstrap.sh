{
# The near side writes this to the standard input of sh on a host. The braces make
# sh read all of it before it runs any, since the same stream then carries the
# answers to it, the binary and the link. sh may read ahead, so the near side
# writes only when it has been asked.
say() { printf '\ncuemux-link %s\n' "$*"; }
fail() { say "failed $1"; exit 1; }
checksum() {
	if command -v sha256sum >/dev/null; then sha256sum
	elif command -v shasum >/dev/null; then shasum -a 256
	else openssl dgst -sha256 -r
	fi
}
verified() { [ -f "$1" ] && case $(checksum <"$1") in "$sum"*) true ;; *) false ;; esac; }

say "platform $(uname -s -m)"
read -r folder sum size || exit 1
[ -n "$HOME" ] || fail home
folder=${XDG_DATA_HOME:-$HOME/.local/share}/cuemux/bin/$folder
if ! verified "$folder/cuemux"; then
	checksum </dev/null >/dev/null || fail checksum
	draft=$folder/draft.$$
	trap 'rm -f "$draft"' EXIT
	trap 'exit 1' HUP TERM PIPE
	(umask 077 && mkdir -p "$folder" && : >"$draft") || fail write
	say send
	head -c "$size" >"$draft" || fail write
	verified "$draft" || fail verify
	chmod 700 "$draft" && mv -f "$draft" "$folder/cuemux" || fail write
fi
say starting
exec "$folder/cuemux" link
}
