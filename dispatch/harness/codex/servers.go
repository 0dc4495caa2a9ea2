package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/internal/environ"
)

// server is an MCP server's table in config.toml.
type server struct {
	Name  string
	Lines []string
}

// servers translates definitions in the form of .mcp.json.
func servers(config []byte, env environ.Map) (all []server) {
	for name, definition := range gjson.GetBytes(config, "mcpServers").ForEach {
		s := server{Name: name.Str}
		for _, key := range [][2]string{{"command", "command"}, {"args", "args"}, {"env", "env"}, {"url", "url"}, {"headers", "http_headers"}} {
			if value := definition.Get(key[0]); value.Exists() {
				s.Lines = append(s.Lines, key[1]+" = "+inline(value, env))
			}
		}
		if definition.Get("command").Exists() {
			// Codex gives a server only the variables that are named.
			names, _ := json.Marshal(slices.Sorted(maps.Keys(env)))
			s.Lines = append(s.Lines, "env_vars = "+string(names))
		}
		all = append(all, s)
	}
	return all
}

// inline spells strings, and lists and tables of them, in TOML.
func inline(value gjson.Result, env environ.Map) string {
	if value.Type != gjson.JSON {
		return quote(expand(value.String(), env))
	}
	var items []string
	for key, item := range value.ForEach {
		if value.IsObject() {
			items = append(items, quote(key.Str)+" = "+inline(item, env))
		} else {
			items = append(items, inline(item, env))
		}
	}
	if value.IsObject() {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// expand fills in ${NAME} and ${NAME:-default}, as .mcp.json has them.
func expand(s string, env environ.Map) string {
	var expanded strings.Builder
	for {
		before, rest, _ := strings.Cut(s, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return expanded.String() + s
		}
		name, fallback, optional := strings.Cut(inside, ":-")
		if _, set := env[name]; !set && !optional {
			fallback = "${" + inside + "}"
		}
		expanded.WriteString(before + cmp.Or(env[name], fallback))
		s = after
	}
}

// quote returns a TOML string, which is JSON's but for one control character.
func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}
