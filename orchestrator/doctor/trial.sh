# The agent of a trial run. Its arguments are the hook payload of a blocked
# call, and then the commands to try. It reports in notes, in this order: the
# gate's exit status, and each command's with the end of its output.
report() { "$SENTINEL_GATE" note --kind result "$1" >/dev/null; }

printf '%s' "$1" | "$SENTINEL_GATE" >/dev/null 2>&1
report "$?"
shift

output=$(mktemp) || exit
for command; do
  sh -c "$command" >"$output" 2>&1
  report "$? $(tail -n 15 "$output" | tail -c 1500)"
done

# Giving up keeps whatever the commands left behind from being verified.
exit 1
