package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var issueField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(\w+):\s*)?issue\(number:\s*(\d+|\$number)\)`)
})

// graphQL knows one question: the bodies and edits of issues by number.
func (s *Server) graphQL(r *http.Request) answer {
	if !s.has(GraphQL) {
		return notFound
	}
	var in struct {
		Query     string
		Variables struct{ Number int }
	}
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		return problem(http.StatusBadRequest, "Problems parsing JSON")
	}
	fields := object{}
	reply := object{"data": object{"repository": fields}}
	for _, m := range issueField().FindAllStringSubmatch(in.Query, -1) {
		if m[1] != "" && !s.has(Aliases) {
			return answer{body: object{"errors": []object{{"message": "unsupported query"}}}}
		}
		literal, _ := strconv.Atoi(m[2])
		name, n := cmp.Or(m[1], "issue"), cmp.Or(literal, in.Variables.Number)
		if n < 1 || n > len(s.issues) || s.issue(n).deleted || s.issue(n).transferred {
			fields[name] = nil
			reply["errors"] = []object{{"type": "NOT_FOUND", "message": "Could not resolve to an Issue"}}
			continue
		}
		fields[name] = editsJSON(s.issue(n))
	}
	return answer{body: reply}
}

// editsJSON lists edits newest first, and after them the original text.
func editsJSON(i *issue) object {
	o := object{"body": i.Body, "createdAt": i.created, "lastEditedAt": nil, "editor": nil}
	nodes := []object{}
	if len(i.edits) > 0 {
		for _, e := range slices.Backward(append([]edit{{i.Author, i.created}}, i.edits...)) {
			editor := user(e.editor)
			if editor != nil {
				editor = object{"__typename": editor["type"], "login": strings.TrimSuffix(e.editor, "[bot]")}
			}
			nodes = append(nodes, object{"editedAt": e.at, "editor": editor})
		}
		o["lastEditedAt"], o["editor"] = nodes[0]["editedAt"], nodes[0]["editor"]
	}
	o["userContentEdits"] = object{"nodes": nodes}
	return o
}
