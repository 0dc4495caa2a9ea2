package mirror

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/crypto/ssh"

	"sentinel/internal/config"
	"sentinel/internal/text"
)

const maxKeyFile = 4 << 20

// keyring holds the key that sentinel signs with, and those that it accepts.
type keyring struct {
	off     bool
	ownFile string
	// configured is nil when sentinel uses its own key.
	configured ssh.AlgorithmSigner
	allowed    []allowedSigner
}

// openKeyring reads the configured files now, so that a mistake shows at start
// and not after an agent has done its work.
func openKeyring(cfg config.Signing, ownFile string) (k *keyring, err error) {
	k = &keyring{off: cfg.Enforcement == config.SigningOff, ownFile: ownFile}
	if k.off {
		return k, nil
	}
	if cfg.AllowedSigners != "" {
		if k.allowed, err = readAllowedSigners(cfg.AllowedSigners); err != nil {
			return nil, fmt.Errorf("allowed_signers: %w", err)
		}
	}
	if cfg.Key != "" {
		if k.configured, err = readKey(cfg.Key); err != nil {
			return nil, fmt.Errorf("signing_key: %w; name a private SSH key with no passphrase, or unset it to use sentinel's own", err)
		}
		k.allowed = append(k.allowed, allowedSigner{key: k.configured.PublicKey()})
	}
	return k, nil
}

// sign returns the signature of a commit, or "" if signing is off.
func (k *keyring) sign(payload []byte) (string, error) {
	if k.off {
		return "", nil
	}
	if k.configured != nil {
		return signSSH(k.configured, payload)
	}
	key, err := readKey(k.ownFile)
	if errors.Is(err, fs.ErrNotExist) {
		key, err = createKey(k.ownFile)
	}
	if err != nil {
		return "", fmt.Errorf("sentinel's signing key: %w; restore it, or delete it to get a new one", err)
	}
	return signSSH(key, payload)
}

// accepts reports whether signing is off or an allowed key signed c.
func (k *keyring) accepts(c storedCommit) bool {
	if k.off {
		return true
	}
	key := signerOf(c.payload, c.signature)
	if key == nil {
		return false
	}
	if slices.ContainsFunc(k.allowed, func(a allowedSigner) bool { return a.allows(key, c.at) }) {
		return true
	}
	own, err := readKey(k.ownFile)
	return err == nil && allowedSigner{key: own.PublicKey()}.allows(key, c.at)
}

// VerifySignatures returns the commits after base, up to tip, that no allowed
// key signed. Those merged in from the default branch are not the branch's own,
// and do not count. With signing off, it returns none.
func (m *Mirror) VerifySignatures(ctx context.Context, base, tip string) (unsigned []string, err error) {
	if m.keys.off {
		return nil, nil
	}
	commits, err := m.since(ctx, tip, base)
	for _, c := range commits {
		if !m.keys.accepts(c) {
			unsigned = append(unsigned, c.id)
		}
	}
	return unsigned, err
}

func readKey(file string) (ssh.AlgorithmSigner, error) {
	data, err := text.ReadFile(file, maxKeyFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	signer, err := ssh.ParsePrivateKey([]byte(strings.ReplaceAll(data, "\r\n", "\n")))
	key, ok := signer.(ssh.AlgorithmSigner)
	if !ok {
		return nil, fmt.Errorf("%s: %w", file, cmp.Or(err, errors.ErrUnsupported))
	}
	return key, nil
}

// createKey makes a key, and the .pub file for teammates' allowed signers. Of
// two callers at once, both get the first one's key.
func createKey(file string) (ssh.AlgorithmSigner, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, "sentinel")
	if err != nil {
		return nil, err
	}
	beside := renameio.WithTempDir(filepath.Dir(file))
	draft, err := renameio.NewPendingFile(file, beside)
	if err != nil {
		return nil, err
	}
	defer draft.Cleanup() //nolint:errcheck // it only removes the draft
	if err := errors.Join(pem.Encode(draft, block), draft.Sync()); err != nil {
		return nil, err
	}
	if err := os.Link(draft.Name(), file); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	key, err := readKey(file)
	if err != nil {
		return nil, err
	}
	return key, renameio.WriteFile(file+".pub", ssh.MarshalAuthorizedKey(key.PublicKey()), 0o600, beside)
}
