package playbook

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

// The range of sentinel.default_agent.timeout_minutes.
const (
	minTimeout = 5 * time.Minute
	maxTimeout = 8 * time.Hour
)

func (p *Playbook) readFrontMatter(file string, lines []string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines, "\n")), &document); err != nil {
		return syntaxError(file, lines, err)
	}
	if len(document.Content) == 0 {
		return nil
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode {
		return fmt.Errorf("%s:%d: the front matter holds no keys; write lines such as \"proof: fix\"", file, top.Line)
	}
	var problems []error
	seen := map[string]bool{}
	for pair := range slices.Chunk(top.Content, 2) {
		key := strings.ToLower(pair[0].Value)
		err := p.set(key, pair[1])
		if seen[key] {
			err = fmt.Errorf("%q is set twice; remove one", key)
		}
		seen[key] = true
		if err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", file, pair[0].Line, err))
		}
	}
	return errors.Join(problems...)
}

func (p *Playbook) set(key string, node *yaml.Node) (err error) {
	value := strings.TrimSpace(node.Value)
	switch {
	case !slices.Contains([]string{"paths", "proof", "verify", "model", "timeout", "description"}, key):
		// A misspelled "paths" would leave the whole repository writable.
		return fmt.Errorf("%q is not a key; use paths, proof, verify, model, timeout or description", key)
	case node.Tag == "!!null":
		return nil
	case key == "paths":
		p.Paths, err = globs(node)
	case node.Kind != yaml.ScalarNode:
		return fmt.Errorf("%s takes one value; write it after the colon", key)
	case key == "proof":
		p.Proof, err = oneOf(key, value, verdict.ProveFix, verdict.ProveFailure, verdict.ProveChecks)
	case key == "verify":
		p.Verify, err = oneOf(key, value, config.Local, config.CI, config.Thorough)
	case key == "timeout":
		p.Timeout, err = timeout(value)
	case key == "model":
		if p.Model = value; strings.HasPrefix(value, "-") || strings.Contains(value, "\n") {
			return fmt.Errorf("model is %q; use a model's name", value)
		}
	}
	return err
}

func oneOf[T ~string](key, value string, allowed ...T) (T, error) {
	if chosen := T(strings.ToLower(value)); slices.Contains(allowed, chosen) {
		return chosen, nil
	}
	return "", fmt.Errorf("%s is %q; use one of %v", key, value, allowed)
}

func timeout(value string) (time.Duration, error) {
	spelled := strings.ToLower(strings.ReplaceAll(value, " ", ""))
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "m"
	}
	limit, err := time.ParseDuration(spelled)
	if err != nil || limit < minTimeout || limit > maxTimeout {
		return 0, fmt.Errorf("timeout is %q; use 5m to 8h, as in 45m", value)
	}
	return limit, nil
}

func globs(node *yaml.Node) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var paths []string
	for _, item := range items {
		glob := strings.TrimSpace(item.Value)
		switch {
		case strings.HasPrefix(glob, "!") || item.Style&yaml.TaggedStyle != 0:
			return nil, errors.New("paths cannot exclude with !; list only what may be changed")
		case item.Kind != yaml.ScalarNode || glob == "":
			return nil, errors.New(`paths holds something that is no glob; use a list such as ["docs", "*.md"]`)
		case strings.EqualFold(glob, scope.Tests):
			glob = scope.Tests
		case strings.Contains(glob, ",") && !strings.Contains(glob, "{"):
			return nil, fmt.Errorf(`paths holds %q; write several globs as a list, as in ["docs", "*.md"]`, glob)
		case !doublestar.ValidatePattern(glob) || slices.Contains(strings.Split(glob, "/"), ".."):
			return nil, fmt.Errorf("paths holds %q; use a glob inside the repository, with its brackets closed", glob)
		}
		paths = append(paths, glob)
	}
	return paths, nil
}

// syntaxError finds the line as the first at which the text stops parsing in
// this way. The parser's own number is missing or one short for some errors.
func syntaxError(file string, lines []string, err error) error {
	line := sort.Search(len(lines), func(n int) bool {
		got := yaml.Unmarshal([]byte(strings.Join(lines[:n], "\n")), new(yaml.Node))
		return got != nil && got.Error() == err.Error()
	})
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(cause, "line ") {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	return fmt.Errorf("%s:%d: invalid YAML: %s; indent with spaces, and quote a value that starts with * or @", file, line, cause)
}
