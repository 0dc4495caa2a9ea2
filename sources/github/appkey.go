package github

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"time"

	"sentinel/internal/config"
	"sentinel/internal/text"
)

const maxKeyBytes = 64 << 10

// appKey is the credential of the app itself, which can only ask for tokens.
type appKey struct {
	id  int64
	pem string
	key *rsa.PrivateKey
}

func loadAppKey(c config.GitHubApp) (appKey, error) {
	data, err := text.ReadFile(c.KeyFile, maxKeyBytes)
	if err != nil {
		return appKey{}, fmt.Errorf("read the GitHub App's private key: %w", err)
	}
	k := appKey{id: c.ID, pem: strings.TrimSpace(data)}
	if k.key, err = parseKey(k.pem); err != nil {
		return appKey{}, fmt.Errorf("%s is not a GitHub App's private key: %w; use the .pem file from the app's settings", c.KeyFile, err)
	}
	return k, nil
}

// parseKey takes GitHub's own PKCS #1, and the PKCS #8 that key stores turn it into.
func parseKey(s string) (*rsa.PrivateKey, error) {
	block, _ := pem.Decode([]byte(s))
	if block == nil {
		return nil, errors.New("it is not in PEM form")
	}
	if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
		return key, nil
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	if key, ok := parsed.(*rsa.PrivateKey); ok {
		return key, nil
	}
	return nil, errors.New("it holds no unencrypted RSA private key")
}

// token is a JWT. GitHub takes none from the future and none that lasts past
// ten minutes from now, so these times allow for a clock that is minutes off.
func (k appKey) token(context.Context) (string, error) {
	encode := base64.RawURLEncoding.EncodeToString
	now := time.Now()
	claims := fmt.Appendf(nil, `{"iat":%d,"exp":%d,"iss":"%d"}`, now.Add(-time.Minute).Unix(), now.Add(8*time.Minute).Unix(), k.id)
	signed := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	sum := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, k.key, crypto.SHA256, sum[:])
	if err != nil {
		return "", fmt.Errorf("sign as the GitHub App: %w", err)
	}
	return signed + "." + encode(signature), nil
}

func (appKey) rejected(string) (string, bool) {
	return "check the GitHub App's id, its private key and this machine's clock", false
}
