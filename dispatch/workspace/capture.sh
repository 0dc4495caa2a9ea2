# Prints the id of the working tree, then a pack of the objects that are new
# since commit $2. $1 is a fresh git folder: the clone's own is never read.
# Its index is $2's unless there is a seed, $3. If nothing differs, it prints $2.
set -e
export GIT_DIR="$PWD/$1" GIT_WORK_TREE="$PWD" LC_ALL=C
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_ATTR_NOSYSTEM=1

# git add --all would fail on a nested repository, or record a link to it.
# ls-files names one with a final slash, which update-index passes over.
git add --update --verbose >"$1/changed"
git ls-files -z --others --exclude-standard >"$1/new"
if [ -s "$1/new" ]; then
	git update-index -z --add --remove --replace --stdin <"$1/new"
elif [ -z "$3" ] && [ ! -s "$1/changed" ]; then
	echo "$2"
	exit
fi
tree=$(git write-tree)
echo "$tree"
printf '%s\n^%s^{tree}\n' "$tree" "$2" >"$1/revs"
exec git pack-objects --revs --stdout --quiet --window=0 <"$1/revs"
