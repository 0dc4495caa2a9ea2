# Usage: sh hook.sh FAILURES GATE...
# Agents run a call whose hook fails in any way but exit 2 with a reason. This
# turns each failure into that, and keeps a line in FAILURES for each in a row.
failures=$1
shift
{ why=$("$@" 2>&1 >&3); } 3>&1
status=$?
if [ "$status" = 0 ] || { [ "$status" = 2 ] && [ -n "$why" ]; }; then
	[ -z "$why" ] || printf '%s\n' "$why" >&2
	[ ! -s "$failures" ] || : >"$failures"
	exit "$status"
fi
printf 'hookgate failed, so this is refused: %s\n' "${why:=exit status $status}" >&2
printf '%.500s\n' "$why" | head -n 1 >>"$failures"
exit 2
