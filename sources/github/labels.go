package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v60/github"

	"sentinel/internal/text"
)

const (
	labelColour         = "5319e7"
	maxDescriptionBytes = 100
)

// Labels names the labels that the repository defines.
func (c *Client) Labels(ctx context.Context) ([]string, error) {
	labels, err := walkArray[*gh.Label](ctx, c, c.path("/labels?%s", listQuery()), nil)
	if err != nil {
		return nil, failed("list the labels", err)
	}
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = label.GetName()
	}
	return names, nil
}

// CreateLabel defines a label, unless there is one of that name.
func (c *Client) CreateLabel(ctx context.Context, name, description string) error {
	owner, repo := c.names()
	label := &gh.Label{Name: &name, Color: new(labelColour), Description: new(text.Cut(description, maxDescriptionBytes))}
	if _, _, err := c.api.Issues.CreateLabel(ctx, owner, repo, label); err != nil && !rejected(err, "already_exists") {
		return failed(fmt.Sprintf("create the label %q", name), err)
	}
	return nil
}
