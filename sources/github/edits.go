package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// ErrNoEdits means that the server cannot say when a body was edited: it has
// no GraphQL, or does not take the query.
var ErrNoEdits = errors.New("the server does not give edit histories")

// Edit is one change to an issue's body. Editor is empty when it is unknown.
type Edit struct {
	Editor string
	At     time.Time
}

// Edited is a body and its edits, read at one instant.
type Edited struct {
	Body  string
	Edits []Edit
}

const editFields = `{ body createdAt lastEditedAt editor { __typename login } ` +
	`userContentEdits(first: 100) { nodes { editedAt editor { __typename login } } } }`

type editsQuery struct {
	Query     string `json:"query"`
	Variables struct {
		Owner  string `json:"owner"`
		Name   string `json:"name"`
		Number int    `json:"number,omitempty"`
	} `json:"variables"`
}

// Edited reads one issue's body with its edits, which only GraphQL has.
func (c *Client) Edited(ctx context.Context, issue int) (Edited, error) {
	action := fmt.Sprintf("read the edits of issue %d", issue)
	body, err := c.query(ctx, ", $number: Int!", "issue(number: $number) "+editFields, issue)
	if unavailable(err) {
		err = ErrNoEdits
	}
	if err != nil {
		return Edited{}, failed(action, err)
	}
	if edited, ok := parseEdited(gjson.GetBytes(body, "data.repository.issue")); ok {
		return edited, nil
	}
	// GraphQL reports passing faults with a 200 too.
	complaint := (&reply{body: body}).complaint(c.transport.mask)
	if mentions(complaint, "not_found", "went wrong", "timeout", "timed out", "unavailable", "internal") {
		return Edited{}, failed(action, fmt.Errorf("GitHub answered %s", complaint))
	}
	return Edited{}, failed(action, ErrNoEdits)
}

// EditedMany reads many issues in one request. Any that the result lacks may
// still be read one by one, unless the error is ErrNoEdits.
func (c *Client) EditedMany(ctx context.Context, issues []int) (map[int]Edited, error) {
	var fields strings.Builder
	for _, n := range issues {
		fmt.Fprintf(&fields, "i%d: issue(number: %d) %s ", n, n, editFields)
	}
	body, err := c.query(ctx, "", fields.String(), 0)
	if status(err) == http.StatusNotFound {
		err = ErrNoEdits
	}
	if err != nil {
		return nil, failed("read the edits of several issues", err)
	}
	nodes := gjson.GetBytes(body, "data.repository").Map()
	all := map[int]Edited{}
	for _, n := range issues {
		if edited, ok := parseEdited(nodes[fmt.Sprint("i", n)]); ok {
			all[n] = edited
		}
	}
	return all, nil
}

func (c *Client) query(ctx context.Context, parameters, fields string, number int) (json.RawMessage, error) {
	q := editsQuery{Query: "query($owner: String!, $name: String!" + parameters + ") { repository(owner: $owner, name: $name) { " + fields + " } }"}
	q.Variables.Owner, q.Variables.Name = c.names()
	q.Variables.Number = number
	req, err := c.api.NewRequest(http.MethodPost, c.transport.graphQL.String(), q)
	if err != nil {
		return nil, err
	}
	var body json.RawMessage
	_, err = c.api.Do(ctx, req, &body)
	return body, err
}

func parseEdited(node gjson.Result) (edited Edited, ok bool) {
	last := node.Get("lastEditedAt")
	if !last.Exists() || !node.Get("body").Exists() {
		return Edited{}, false
	}
	edited.Body = node.Get("body").Str
	for _, n := range node.Get("userContentEdits.nodes").Array() {
		if at := n.Get("editedAt").Time(); !at.IsZero() {
			edited.Edits = append(edited.Edits, Edit{editor(n), at})
		}
	}
	// Once there are edits, the history also lists the original text, last.
	if n := len(edited.Edits); n > 1 && edited.Edits[n-1].At.Equal(node.Get("createdAt").Time()) {
		edited.Edits = edited.Edits[:n-1]
	}
	listed := slices.ContainsFunc(edited.Edits, func(e Edit) bool { return e.At.Equal(last.Time()) })
	if last.Type != gjson.Null && !listed {
		edited.Edits = append(edited.Edits, Edit{editor(node), last.Time()})
	}
	return edited, last.Type == gjson.Null || !last.Time().IsZero()
}

// editor spells a login as REST does. GraphQL leaves off "[bot]", which would
// give an app the rights of the person with the same name.
func editor(node gjson.Result) string {
	login := node.Get("editor.login").Str
	if node.Get("editor.__typename").Str == "Bot" {
		return strings.TrimSuffix(login, "[bot]") + "[bot]"
	}
	return login
}
