. ./price.sh
failed=0
expect() {
  [ "$2" = "$3" ] || { echo "FAIL $1: got $2, want $3"; failed=1; }
}
for file in tests/*.sh; do . "./$file"; done
exit $failed
