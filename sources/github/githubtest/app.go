package githubtest

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The GitHub App that InstallApp installs.
const (
	AppID    = 7171
	AppLogin = appSlug + "[bot]"
	appSlug  = "stand-in-app"
)

type app struct {
	key    *rsa.PrivateKey
	life   time.Duration
	grants map[string]grant
}

type grant struct {
	installation uint32
	expires      time.Time
}

// InstallApp installs the app on this repository, and returns its private key
// as PEM. Each owner has one installation.
func (s *Server) InstallApp() (key string) {
	defer s.change()()
	if s.installed = true; s.app.key == nil {
		var err error
		if s.app.key, err = rsa.GenerateKey(rand.Reader, 2048); err != nil {
			panic(err)
		}
		s.app.grants = map[string]grant{}
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(s.app.key)}))
}

// SetTokenLife revokes the app's tokens, and says how long new ones last. Zero
// is the usual hour.
func (s *Server) SetTokenLife(life time.Duration) {
	defer s.change()()
	clear(s.app.grants)
	s.app.life = life
}

// installation is 0 where the app is not installed.
func (s *Server) installation() uint32 {
	if !s.installed {
		return 0
	}
	owner, _, _ := strings.Cut(s.name, "/")
	return crc32.ChecksumIEEE([]byte(owner))
}

// signed reports whether token is a JWT of the app that GitHub would take.
func (a app) signed(token string) bool {
	parts := strings.Split(token, ".")
	if a.key == nil || len(parts) != 3 {
		return false
	}
	part := func(i int) []byte {
		decoded, _ := base64.RawURLEncoding.DecodeString(parts[i])
		return decoded
	}
	sum, claims, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), gjson.ParseBytes(part(1)), time.Now().Unix()
	left := claims.Get("exp").Int() - now
	return rsa.VerifyPKCS1v15(&a.key.PublicKey, crypto.SHA256, sum[:], part(2)) == nil && gjson.GetBytes(part(0), "alg").Str == "RS256" &&
		claims.Get("iss").Int() == AppID && claims.Get("iat").Int() <= now && left > 0 && left <= 600
}

// answerApp serves the few requests that a JWT may make.
func (s *Server) answerApp(r *http.Request, repo *Server) answer {
	minting := slices.IndexFunc(s.repos, func(other *Server) bool {
		return other.installed && r.URL.Path == fmt.Sprintf("/app/installations/%d/access_tokens", other.installation())
	})
	switch {
	case r.URL.Path == "/app":
		return answer{body: object{"id": AppID, "slug": appSlug}}
	case minting >= 0 && r.Method == http.MethodPost:
		token := fmt.Sprint("stand-in-app-token-", s.nextID())
		g := grant{s.repos[minting].installation(), time.Now().Add(cmp.Or(s.app.life, time.Hour))}
		s.app.grants[token] = g
		return answer{code: http.StatusCreated, body: object{"token": token, "expires_at": g.expires.UTC().Truncate(time.Second)}}
	case !strings.HasSuffix(r.URL.Path, "/installation"):
		return problem(http.StatusUnauthorized, "Bad credentials")
	case repo == nil || !repo.installed:
		return notFound
	}
	return answer{body: object{"id": repo.installation()}}
}
