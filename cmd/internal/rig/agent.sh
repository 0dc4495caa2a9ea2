# What a scripted agent can use. SHARED is set above, and its script follows.
echo "$SENTINEL_ISSUE $SENTINEL_ATTEMPT $SENTINEL_MODEL" >>"$SHARED/runs"
cp "$SENTINEL_PROMPT_FILE" "$SHARED/prompt-$SENTINEL_ISSUE"

# replicate adds a test that fails until the issue is repaired.
replicate() {
  echo "grep -q fixed notes/$SENTINEL_ISSUE" >"tests/issue_$SENTINEL_ISSUE.sh"
}

# repair makes that test pass. Each call changes the tree.
repair() {
  echo fixed >>"notes/$SENTINEL_ISSUE"
}

fix() {
  replicate && repair && echo "Wrote the missing note."
}

# hold NAME waits until the test releases NAME.
hold() {
  until [ -e "$SHARED/$1" ]; do sleep 0.1; done
}

# gate COMMAND asks hookgate about a shell command, and fails if it is refused.
gate() {
  printf '{"hook_event_name":"PreToolUse","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' "$PWD" "$1" |
    "$SENTINEL_GATE" >/dev/null
}

