package userhook

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"sentinel/hookgate/dialect"
)

// Selector says which calls a rule is for.
type Selector struct {
	// Agent is the one in whose terms the rule is written.
	Agent dialect.Agent `json:"agent"`
	Event dialect.Event `json:"event"`
	// Matcher is an expression for the tool's name, which under Claude Code
	// must cover all of it. For other events it is the exact trigger.
	Matcher string `json:"matcher,omitempty"`
}

// Check returns an error if the matcher cannot be used.
func (s Selector) Check() error {
	if !s.Event.OnTool() || matchesAll(s.Matcher) || plain(s.Matcher) {
		return nil
	}
	return CheckRegex(s.Matcher)
}

// CheckRegex returns an error if pattern cannot be used as an expression.
func CheckRegex(pattern string) error {
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return fmt.Errorf("%w; use RE2 syntax, which has no look-around or back-references", err)
	}
	return nil
}

// Selects reports whether s is for use u of call c.
func (s Selector) Selects(c dialect.Call, u dialect.Use) bool {
	switch {
	case s.Event != c.Event:
		return false
	case matchesAll(s.Matcher):
		return true
	case !c.Event.OnTool():
		// Agents ignore the matcher of an event that has no trigger.
		trigger := c.TriggerFor(s.Agent)
		return trigger == "" || strings.EqualFold(s.Matcher, trigger)
	}
	// Rules about Bash and Edit would be pointless if a sibling tool escaped them.
	return s.Names(c.ToolFor(s.Agent, u)) ||
		s.Agent.ClaudeStyle() && (u.Shell && s.Names("Bash") || u.Tool == "MultiEdit" && s.Names("Edit"))
}

// Names reports whether the matcher covers a tool's name.
func (s Selector) Names(tool string) bool {
	whole := s.Agent.ClaudeStyle()
	switch {
	case matchesAll(s.Matcher):
		return true
	// Most matchers are lists of names, and compiling one costs more than the rest of a call.
	case plain(s.Matcher):
		return slices.ContainsFunc(strings.FieldsFunc(s.Matcher, separatesNames), func(name string) bool {
			return whole && strings.EqualFold(name, tool) || !whole && strings.Contains(tool, name)
		})
	case whole:
		return search("(?i)^(?:"+s.Matcher+")$", tool)
	}
	return search(s.Matcher, tool)
}

func matchesAll(pattern string) bool { return pattern == "" || pattern == "*" || pattern == ".*" }

func separatesNames(r rune) bool { return r == '|' || r == ',' || r == ' ' }

func plain(matcher string) bool { return !strings.ContainsAny(matcher, `\.+*?()[]{}^$`) }

// search reports whether pattern is found in any of the texts. Patterns are
// checked when they are loaded; should one fail all the same, its rule applies.
func search(pattern string, texts ...string) bool {
	re, err := regexp.Compile(pattern)
	return err != nil || slices.ContainsFunc(texts, re.MatchString)
}
