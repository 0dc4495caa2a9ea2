package rule

import "sentinel/hookgate/shell/getopt"

// Options that several of git's subcommands share.
const (
	pathspecFile = " pathspec-from-file= pathspec-file-nul"
	checkingOut  = " q|quiet progress m|merge conflict= recurse-submodules?"
	switching    = " f|force d|detach t|track? guess orphan= overwrite-ignore ignore-other-worktrees"
	restoring    = " 2|ours 3|theirs p|patch overlay ignore-skip-worktree-bits" + pathspecFile
	listing      = " l|list contains= no-contains= merged= no-merged= points-at= sort= format= column? color? i|ignore-case omit-empty create-reflog"
	sequencing   = " continue abort quit skip S|gpg-sign? rerere-autoupdate"
	merging      = " s|strategy= X|strategy-option= v|verbose q|quiet stat autostash signoff no-verify"
	patching     = " whitespace= directory= exclude= include= C= p= 3|3way reject ignore-whitespace ignore-space-change q|quiet allow-empty"
)

// optionsOf returns the options of the programs whose abbreviations, values and
// synonyms are understood, and "" for any other.
func optionsOf(c call) getopt.Spec {
	if !c.git {
		if c.action == "rm" {
			return "r|R|recursive f|force d|dir v|verbose i I interactive? one-file-system no-preserve-root preserve-root?"
		}
		return ""
	}
	switch c.action {
	case "push":
		return "f|force force-with-lease? force-if-includes mirror d|delete n|dry-run all|branches tags follow-tags prune u|set-upstream o|push-option= repo= receive-pack|exec= recurse-submodules= signed? atomic thin porcelain progress no-verify v|verbose q|quiet 4|ipv4 6|ipv6"
	case "reset":
		return "hard soft mixed merge keep p|patch N|intent-to-add q|quiet refresh recurse-submodules?" + pathspecFile
	case "clean":
		return "f|force n|dry-run i|interactive e|exclude= q|quiet d x X"
	case "checkout":
		return "b= B= l" + switching + checkingOut + restoring
	case "switch":
		return "c|create= C|force-create= discard-changes" + switching + checkingOut
	case "restore":
		return "s|source= S|staged W|worktree ignore-unmerged" + checkingOut + restoring
	case "branch":
		return "d|delete D m|move M c|copy C f|force a|all r|remotes v|verbose q|quiet t|track? u|set-upstream-to= unset-upstream show-current edit-description abbrev? recurse-submodules" + listing
	case "tag":
		return "d|delete f|force v|verify n? a|annotate s|sign m|message= F|file= e|edit u|local-user= cleanup= trailer=" + listing
	case "stash":
		return "m|message= u|include-untracked a|all k|keep-index S|staged p|patch q|quiet index" + pathspecFile
	case "commit":
		return "a|all amend n|no-verify m|message= F|file= c|reedit-message= C|reuse-message= t|template= author= date= fixup= squash= trailer= cleanup= dry-run short porcelain long allow-empty allow-empty-message reset-author s|signoff e|edit S|gpg-sign? u|untracked-files? i|include o|only p|patch interactive q|quiet v|verbose" + pathspecFile
	case "merge":
		return "m|message= F|file= ff ff-only squash commit e|edit log? cleanup= into-name= allow-unrelated-histories" + merging + sequencing
	case "rebase":
		return "i|interactive onto= x|exec= root f|force-rebase r|rebase-merges? m|merge apply autosquash keep-base fork-point update-refs edit-todo show-current-patch empty= whitespace= C=" + merging + sequencing
	case "cherry-pick", "revert":
		return "n|no-commit e|edit s|signoff m|mainline= strategy= X|strategy-option= cleanup= x ff allow-empty allow-empty-message" + sequencing
	case "am":
		return "show-current-patch? i|interactive s|signoff k|keep r|resolved patch-format= quoted-cr= empty=" + patching + sequencing
	case "apply":
		return "apply check stat numstat summary index cached R|reverse v|verbose build-fake-ancestor=" + patching
	case "add":
		return "f|force A|all u|update n|dry-run p|patch i|interactive e|edit N|intent-to-add v|verbose chmod=" + pathspecFile
	case "rm":
		return "f|force r n|dry-run cached ignore-unmatch q|quiet" + pathspecFile
	}
	return ""
}
