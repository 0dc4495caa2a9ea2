package mirror_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinel/dispatch/mirror"
	"sentinel/internal/config"
	"sentinel/internal/git/gittest"
	"sentinel/internal/testenv"
)

func (w *world) keygen(kind, passphrase string) string {
	w.t.Helper()
	file := filepath.Join(w.t.TempDir(), "key")
	args := []string{"-q", "-t", kind, "-N", passphrase, "-f", file}
	if kind == "rsa" {
		args = append(args, "-b", "1024")
	}
	w.must(exec.Command(testenv.Tool(w.t, "ssh-keygen"), args...).Run())
	return file
}

// signersFile writes an allowed signers file: prefix, then the public key.
func (w *world) signersFile(prefix, key string) string {
	w.t.Helper()
	public, err := os.ReadFile(key + ".pub")
	file := filepath.Join(w.t.TempDir(), "signers")
	w.must(err)
	w.must(os.WriteFile(file, append([]byte(prefix+" "), public...), 0o600))
	return file
}

func TestGitVerifiesSentinelsSignatures(t *testing.T) {
	w := newWorld(t)
	base := w.base()
	p := w.propose(base, gittest.Files{"a.txt": "two\n"})
	own := w.accept(p)
	if info, err := os.Stat(w.options.KeyFile); err != nil || info.Mode() != 0o600 {
		t.Errorf("own key: %v, %v", info, err)
	}
	for _, key := range []string{w.options.KeyFile, w.keygen("rsa", ""), w.keygen("ecdsa", "")} {
		w.options.Signing.Key = key
		w.restart()
		commit := w.accept(p)
		if commit != own && w.accept(p) != commit {
			t.Errorf("%s signs differently each time", key)
		}
		gittest.At(t, w.Dir()).Git("-c", "gpg.ssh.allowedSignersFile="+w.signersFile("sentinel", key), "verify-commit", commit)
		for _, tip := range []string{own, commit} {
			if unsigned, err := w.VerifySignatures(t.Context(), base, tip); len(unsigned) > 0 || err != nil {
				t.Errorf("unsigned: %v, %v", unsigned, err)
			}
		}
	}
}

func TestVerifySignatures(t *testing.T) {
	w := newWorld(t)
	base, key := w.base(), w.keygen("ed25519", "")
	w.publish(base, "", "two\n")
	w.person.Commit("On main", gittest.Files{"main.txt": "x"})
	w.person.Git("push", "origin", "main")
	w.person.Git("fetch", "origin")
	w.person.Git("switch", branch)
	w.person.Git("-c", "gpg.format=ssh", "-c", "user.signingKey="+key, "merge", "--gpg-sign", "main")
	merge := w.person.Head()
	// The signature of one commit, on another.
	w.person.Write(gittest.Files{"forged": strings.Replace(w.person.Git("cat-file", "commit", merge), "Merge", "Forge", 1) + "\n"})
	forged := w.person.Git("hash-object", "-w", "-t", "commit", "forged")
	w.person.Git("push", "origin", branch, forged+":refs/heads/forged")
	w.base()

	for prefix, allowed := range map[string]bool{
		"pat@example.com": true,
		"\uFEFF# team\r\n\r\n\"Pat Doe\" namespaces=\"file,g*\",valid-after=\"20200101Z\"": true,
		`pat namespaces="*,!git"`:         false,
		`pat valid-before="202001011200"`: false,
		"# pat":                           false,
	} {
		w.options.Signing.AllowedSigners = w.signersFile(prefix, key)
		w.restart()
		for tip, good := range map[string]bool{merge: allowed, forged: false} {
			unsigned, err := w.VerifySignatures(t.Context(), base, tip)
			if err != nil || good && len(unsigned) > 0 || !good && !slices.Equal(unsigned, []string{tip}) {
				t.Errorf("%q, want good = %v: got %v, %v", prefix, good, unsigned, err)
			}
		}
	}
}

func TestSigningOff(t *testing.T) {
	w := newWorld(t)
	w.options.Signing.Enforcement = config.SigningOff
	w.restart()
	base := w.base()
	commit := w.publish(base, "", "two\n")
	unsigned, err := w.VerifySignatures(t.Context(), base, commit)
	if _, statErr := os.Stat(w.options.KeyFile); len(unsigned) > 0 || err != nil || statErr == nil || strings.Contains(w.origin.Git("cat-file", "commit", commit), "gpgsig") {
		t.Errorf("want no key, signature or complaint; got %v, %v, %v", unsigned, err, statErr)
	}
}

func TestUnusableKeysAreReportedAtOpen(t *testing.T) {
	w := newWorld(t)
	locked := w.keygen("ed25519", "a passphrase")
	for want, signing := range map[string]config.Signing{
		"passphrase protected":       {Key: locked},
		"name a private SSH key":     {Key: locked + ".pub"},
		"signers:1: no key":          {AllowedSigners: w.signersFile("", locked)},
		"signers:2: cert-authority ": {AllowedSigners: w.signersFile("\n* cert-authority", locked)},
	} {
		w.options.Signing = signing
		if _, err := mirror.Open(w.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
