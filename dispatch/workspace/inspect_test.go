package workspace_test

import (
	"strings"
	"testing"

	"sentinel/dispatch/workspace"
	"sentinel/internal/git/gittest"
	"sentinel/internal/redact"
)

func TestInspect(t *testing.T) {
	const secret = "a-decoy-secret"
	repo := gittest.New(t, project)
	repo.Write(gittest.Files{
		"large.txt": strings.Repeat("a line\n", 2000), "old.txt": secret + "\n",
		"art/.gitattributes": "*.psd filter=lfs -text\n", "art/logo.psd": "pointer\n",
	})
	repo.Git("add", ".")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+repo.Head()+",vendor/lib")
	repo.Git("commit", "-m", "More")
	mirror := repo.Bare().Dir
	rules := workspace.Rules{MaxBytes: 4 << 10, Secrets: redact.New(secret, "first-line\nsecond-line")}

	for name, c := range map[string]struct{ script, want string }{
		"plain":                {"echo x >a.txt; echo x >art/notes; echo x >'résumé (1).txt'", ""},
		"small edit of large":  {"echo x >>large.txt", ""},
		"large rename":         {"mv large.txt src", ""},
		"large deletion":       {"rm large.txt", ""},
		"secret already held":  {"echo x >>old.txt", ""},
		"link inside":          {"ln -s ../a.txt src/l", ""},
		"protected":            {"mkdir -p .github/workflows; : >.github/workflows/x.yml", "protected"},
		"large text":           {"seq 5000 >n", "more than 4 KB"},
		"large binary":         {"head -c 5000 /dev/zero >n; echo 'n -diff' >.gitattributes", "more than 4 KB"},
		"secret":               {"echo key=" + secret + " >>a.txt", "secrets"},
		"secret in a binary":   {`printf '\0%s\0' ` + secret + " >n", "secrets"},
		"secret of two lines":  {`printf 'first-line\nsecond-line\n' >n`, "secrets"},
		"secret as a name":     {": >" + secret, "secrets"},
		"secret as a link":     {"ln -s " + secret + " l", "secrets"},
		"absolute link":        {"ln -s /decoy l", "outside"},
		"link upward":          {"ln -s ../../x src/l", "outside"},
		"link through a link":  {"ln -s .. src/up; ln -s src/up/.. l", "outside"},
		"link into .git":       {"ln -s .git/config l", "outside"},
		"newline in a name":    {": >'a\nb'", "rename it"},
		"reversed name":        {": >'a\u202etxt.sh'", "rename it"},
		"submodule removed":    {"rmdir vendor/lib", "submodule"},
		"submodule redirected": {"echo '# x' >.gitmodules", "submodule"},
		"LFS, further down":    {"mkdir art/old; echo raw >art/old/logo.psd", "Git LFS"},
		"LFS":                  {"echo raw >art/logo.psd", "Git LFS"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := create(t, mirror, repo.Head(), "")
			objections, err := b.Trusted().Inspect(t.Context(), b.parent, b.work(c.script), rules)
			got := strings.Join(objections, "\n")
			if err != nil || !strings.Contains(got, c.want) || (got == "") != (c.want == "") || strings.Contains(got, secret) {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}
