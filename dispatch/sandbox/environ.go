package sandbox

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sentinel/dispatch/sandbox/toolchain"
	"sentinel/internal/config"
	"sentinel/internal/environ"
)

// allowedVariables are patterns for the names that pass without being asked for.
var allowedVariables = slices.Concat(certificateVariables, toolchain.Variables, strings.Fields(`
	PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_*
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR
	GOFLAGS GOPROXY GOPRIVATE GONOPROXY GOSUMDB GONOSUMDB GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED
	RUSTUP_TOOLCHAIN RUSTFLAGS PYENV_VERSION PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_DEFAULT_INDEX
	npm_config_registry NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY`))

// secretVariables never pass, even when asked for, nor do their values under
// another name.
var secretVariables = strings.Fields(`GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN`)

// minSecret is the length below which a value is a placeholder that harmless
// values may contain by chance.
const minSecret = 12

// Environ picks from the daemon's environment what confined commands get: the
// allow-list, and the names or patterns of sandbox.env. The addresses of package
// mirrors are added from the tools' settings files, which stay hidden. secrets
// names further variables that never pass.
func Environ(cfg config.Sandbox, variables []string, secrets ...string) []string {
	secrets = slices.Concat(secretVariables, secrets)
	all := environ.Parse(variables)
	for name, value := range toolchain.Settings(all) {
		all[name] = cmp.Or(all[name], all[strings.ToUpper(name)], value)
	}
	env := environ.Map{}
	for name, value := range all {
		wanted := matches(cfg.Env, name) || matches(allowedVariables, name) && !toolchain.HoldsLogin(value)
		secret := slices.ContainsFunc(secrets, func(s string) bool {
			return s == name || len(all[s]) >= minSecret && strings.Contains(value, strings.TrimSpace(all[s]))
		})
		if wanted && !secret {
			env[name] = value
		}
	}
	bypassProxyForLoopback(env)
	return env.List()
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// bypassProxyForLoopback keeps the model proxy and tests' servers reachable.
func bypassProxyForLoopback(env environ.Map) {
	if cmp.Or(env["HTTP_PROXY"], env["http_proxy"], env["HTTPS_PROXY"], env["https_proxy"], env["ALL_PROXY"], env["all_proxy"]) == "" {
		return
	}
	if hosts := cmp.Or(env["NO_PROXY"], env["no_proxy"]); hosts != "*" {
		hosts = strings.TrimPrefix(hosts+",127.0.0.1,localhost", ",")
		env["NO_PROXY"], env["no_proxy"] = hosts, hosts
	}
}
