// Package xedant reads .xedant/hooks.yml into users' rules. It does not apply them.
package xedant

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/userhook"
	"sentinel/internal/text"
)

// File is the rule file, from the project's root.
const File = ".xedant/hooks.yml"

const maxBytes = 1 << 20

type reader struct {
	path     string
	set      userhook.Set
	problems []userhook.Problem
}

// Load reads the project's file, which need not exist.
func Load(root string) (userhook.Set, []userhook.Problem) {
	r := reader{path: filepath.Join(root, File)}
	content, err := text.ReadFile(r.path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return r.set, nil
	}
	// Files that were joined hold several documents.
	for decoder := yaml.NewDecoder(strings.NewReader(content)); err == nil; {
		var document yaml.Node
		if err = decoder.Decode(&document); err == nil {
			r.mapping(document.Content[0], "the file", r.event)
		}
	}
	if !errors.Is(err, io.EOF) {
		line, advice := explain(content, err)
		r.report(true, line, "%s", advice)
	}
	return r.set, r.problems
}

func (r *reader) event(key, value *yaml.Node) {
	selector := userhook.Selector{Agent: dialect.Claude}
	switch strings.ToLower(key.Value) {
	case "pretooluse":
		selector.Event = dialect.BeforeTool
	case "userpromptsubmit":
		selector.Event = dialect.BeforeAgent
	default:
		r.report(false, key.Line, "unknown event %q is ignored; use preToolUse or userPromptSubmit", key.Value)
		return
	}
	if value.Kind == yaml.SequenceNode {
		r.rules(selector, value)
		return
	}
	r.mapping(value, key.Value, func(tool, list *yaml.Node) {
		if selector.Event == dialect.BeforeTool {
			selector.Matcher = tool.Value
		}
		if err := selector.Check(); err != nil {
			r.report(true, tool.Line, "%v", err)
		}
		r.rules(selector, list)
	})
}

// mapping calls visit for each key that has a value.
func (r *reader) mapping(node *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	if node = resolved(node); node.Kind != yaml.MappingNode {
		if !isNull(node) {
			r.report(true, node.Line, "%s must hold keys and values", what)
		}
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], resolved(pair[1]); {
		case isNull(value):
		case !isMerge(key):
			visit(key, value)
		// One level is enough to share a rule's fields, and cannot loop.
		case value.Kind == yaml.MappingNode && !slices.ContainsFunc(value.Content, isMerge):
			r.mapping(value, what, visit)
		default:
			r.report(true, key.Line, "this merge is too involved; write the keys out")
		}
	}
}

func (r *reader) report(fatal bool, line int, format string, args ...any) {
	r.problems = append(r.problems, userhook.Problem{
		Path: r.path, Source: userhook.At(File, line), Text: fmt.Sprintf(format, args...), Fatal: fatal,
	})
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isMerge(node *yaml.Node) bool { return node.Tag == "!!merge" }

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }
