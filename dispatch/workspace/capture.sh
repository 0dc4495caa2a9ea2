# Prints the id of the working tree, then a pack of the objects that are new
# since commit $2. $1 is a fresh git folder: the clone's own is never read.
set -e
export GIT_DIR="$PWD/$1" GIT_WORK_TREE="$PWD" LC_ALL=C
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_ATTR_NOSYSTEM=1

# git add --all would fail on a nested repository, or record a link to it.
# ls-files names one with a final slash, which update-index passes over.
git add --update
git ls-files -z --others --exclude-standard >"$1/new"
if [ -s "$1/new" ]; then
	git update-index -z --add --remove --replace --stdin <"$1/new"
fi
tree=$(git write-tree)
echo "$tree"
printf '%s\n^%s^{tree}\n' "$tree" "$2" >"$1/revs"
exec git pack-objects --revs --stdout --quiet --window=0 <"$1/revs"
