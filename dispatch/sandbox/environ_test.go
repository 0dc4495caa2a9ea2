package sandbox

import (
	"slices"
	"testing"

	"sentinel/internal/config"
	"sentinel/internal/environ"
)

func TestEnvironIsAnAllowList(t *testing.T) {
	m := newMachine(t)
	m.write(m.home+"/.npmrc", "\uFEFFregistry = \"https://npm.test/\"\r\n//npm.test/:_authToken=decoy\r\n")
	m.write(m.home+"/.config/go/env", "GOPROXY=https://go.test\nGOFLAGS=-mod=mod\nGOMODCACHE=/elsewhere\n")
	m.write(m.home+"/.config/pip/pip.conf", "[global]\nindex-url = https://me:decoy@pip.test/simple\n")
	got := environ.Parse(Environ(config.Sandbox{Env: []string{"APP_*", "G*", "*_KEY_TOO", "DATABASE_URL"}}, []string{
		"HOME=" + m.home, "PATH=/bin", "LC_ALL=C", "GOFLAGS=-trimpath", "malformed",
		"GH_TOKEN=decoy-github-token", "MODEL_KEY_TOO=decoy-model-key", "AWS_SECRET_ACCESS_KEY=decoy",
		"SSH_AUTH_SOCK=/s", "TMUX=/t", "DBUS_SESSION_BUS_ADDRESS=/d", "DOCKER_HOST=/d", "LD_PRELOAD=/l",
		"APP_MODE=test", "APP_COPY=Bearer decoy-github-token", "DATABASE_URL=postgres://me:asked@db.test",
		"HTTPS_PROXY=http://proxy.test:3128", "http_proxy=me:decoy@proxy.test:3128", "NO_PROXY=corp.test",
	}, "MODEL_KEY_TOO"))
	// These may come from this machine's /etc.
	delete(got, "PIP_CERT")
	delete(got, "npm_config_cafile")
	want := []string{
		"APP_MODE=test", "DATABASE_URL=postgres://me:asked@db.test", "GOFLAGS=-trimpath", "GOPROXY=https://go.test",
		"HOME=" + m.home, "HTTPS_PROXY=http://proxy.test:3128", "LC_ALL=C", "NO_PROXY=corp.test,127.0.0.1,localhost",
		"PATH=/bin", "no_proxy=corp.test,127.0.0.1,localhost", "npm_config_registry=https://npm.test/",
	}
	if !slices.Equal(got.List(), want) {
		t.Errorf("got  %q\nwant %q", got.List(), want)
	}
}
