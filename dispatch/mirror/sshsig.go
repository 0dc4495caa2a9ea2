package mirror

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"strings"

	"golang.org/x/crypto/ssh"
)

// The format is that of ssh-keygen -Y sign, set out in OpenSSH's PROTOCOL.sshsig.
const (
	sigMagic     = "SSHSIG"
	sigNamespace = "git"
)

type envelope struct {
	Version                   uint32
	Key                       []byte
	Namespace, Reserved, Hash string
	Signature                 []byte
}

// signedData returns the bytes that the key itself signs.
func (e envelope) signedData(payload []byte) []byte {
	var digest []byte
	if e.Hash == "sha256" {
		sum := sha256.Sum256(payload)
		digest = sum[:]
	} else {
		sum := sha512.Sum512(payload)
		digest = sum[:]
	}
	return append([]byte(sigMagic), ssh.Marshal(struct {
		Namespace, Reserved, Hash string
		Digest                    []byte
	}{e.Namespace, e.Reserved, e.Hash, digest})...)
}

// signSSH returns an armoured signature. With no source of randomness, every
// kind of key gives the same one each time, and so the same commit.
func signSSH(key ssh.AlgorithmSigner, payload []byte) (string, error) {
	algorithm := key.PublicKey().Type()
	if algorithm == ssh.KeyAlgoRSA {
		algorithm = ssh.KeyAlgoRSASHA512
	}
	e := envelope{Version: 1, Key: key.PublicKey().Marshal(), Namespace: sigNamespace, Hash: "sha512"}
	signature, err := key.SignWithAlgorithm(nil, e.signedData(payload), algorithm)
	if err != nil {
		return "", err
	}
	e.Signature = ssh.Marshal(signature)
	armoured := pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: append([]byte(sigMagic), ssh.Marshal(e)...)})
	return strings.TrimSpace(string(armoured)), nil
}

// signerOf returns the key that signed payload for git, or nil if none did.
func signerOf(payload, armoured []byte) ssh.PublicKey {
	block, _ := pem.Decode(armoured)
	if block == nil {
		return nil
	}
	var e envelope
	var signature ssh.Signature
	body, ok := bytes.CutPrefix(block.Bytes, []byte(sigMagic))
	if !ok || ssh.Unmarshal(body, &e) != nil || ssh.Unmarshal(e.Signature, &signature) != nil {
		return nil
	}
	// Plain ssh-rsa is SHA-1, which the format forbids.
	if e.Version != 1 || e.Namespace != sigNamespace || signature.Format == ssh.KeyAlgoRSA {
		return nil
	}
	key, err := ssh.ParsePublicKey(e.Key)
	if err != nil || key.Verify(e.signedData(payload), &signature) != nil {
		return nil
	}
	return key
}
