package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxBodyChars = 65536

var tooLong = invalid(object{"field": "body", "code": "unprocessable", "message": "Body is too long (maximum is 65536 characters)"})

func (s *Server) onIssue(next func(*http.Request, *issue) answer) handler {
	return func(r *http.Request) answer {
		n, _ := strconv.Atoi(r.PathValue("n"))
		if n < 1 || n > len(s.issues) {
			return notFound
		}
		switch i := s.issue(n); {
		case i.deleted:
			return problem(http.StatusGone, "This issue was deleted")
		case i.transferred:
			_, rest, _ := strings.Cut(r.URL.RequestURI(), "/issues/")
			return redirect(http.StatusMovedPermanently, fmt.Sprintf("%s/repositories/%d/issues/%s", s.API, s.id+1, rest))
		case i.locked && r.Method != http.MethodGet:
			return problem(http.StatusForbidden, "Unable to create comment because issue is locked.")
		default:
			return next(r, i)
		}
	}
}

func (i *issue) state() string {
	if i.closed {
		return "closed"
	}
	return "open"
}

func (i *issue) inState(r *http.Request) bool {
	state := cmp.Or(r.URL.Query().Get("state"), "open")
	return state == "all" || state == i.state()
}

func (s *Server) webURL(i *issue) string {
	if i.pull != nil {
		return fmt.Sprintf("%s/%s/pull/%d", s.URL, s.name, i.number)
	}
	return fmt.Sprintf("%s/%s/issues/%d", s.URL, s.name, i.number)
}

func (s *Server) issueJSON(i *issue) object {
	labels := []object{}
	for _, name := range slices.Sorted(slices.Values(i.Labels)) {
		labels = append(labels, labelJSON(name))
	}
	o := object{
		"number": i.number, "title": i.Title, "body": nil, "user": user(i.Author), "labels": labels,
		"state": i.state(), "locked": i.locked, "comments": len(i.comments), "html_url": s.webURL(i),
		"created_at": i.created, "updated_at": i.updated, "reactions": object{"total_count": len(i.reactions)},
	}
	if i.Body != "" {
		o["body"] = i.Body
	}
	if i.pull != nil {
		o["pull_request"] = object{"html_url": s.webURL(i)}
	}
	return o
}

func (s *Server) getIssue(_ *http.Request, i *issue) answer { return answer{body: s.issueJSON(i)} }

func (s *Server) listIssues(r *http.Request) answer {
	wanted := strings.FieldsFunc(r.URL.Query().Get("labels"), func(c rune) bool { return c == ',' })
	issues := slices.DeleteFunc(slices.Clone(s.issues), func(i *issue) bool {
		lacks := slices.ContainsFunc(wanted, func(label string) bool { return i.labelIndex(label) < 0 })
		return i.deleted || i.transferred || s.has(Filters) && (lacks || !i.inState(r))
	})
	if r.URL.Query().Get("direction") != "asc" || !s.has(Filters) {
		slices.Reverse(issues)
	}
	return paginate(s, r, issues, "", s.issueJSON)
}

func eventJSON(e *event) object {
	o := object{"id": e.id, "event": e.kind, "actor": user(e.actor), "created_at": e.at}
	maps.Copy(o, e.detail)
	return o
}

func (s *Server) listEvents(r *http.Request, i *issue) answer {
	return paginate(s, r, i.events, "", eventJSON)
}

func (s *Server) listFeed(r *http.Request) answer {
	if !s.has(Feed) {
		return notFound
	}
	events := slices.DeleteFunc(slices.Clone(s.events), func(e *event) bool { return e.issue.deleted || e.issue.transferred })
	slices.Reverse(events)
	return paginate(s, r, events, "", func(e *event) object {
		o := eventJSON(e)
		o["issue"] = s.issueJSON(e.issue)
		return o
	})
}

func (s *Server) commentJSON(i *issue, c Comment) object {
	return object{
		"id": c.ID, "user": user(c.Author), "body": c.Body, "created_at": c.created, "updated_at": c.updated,
		"html_url": fmt.Sprintf("%s#issuecomment-%d", s.webURL(i), c.ID), "issue_url": fmt.Sprintf("%s/repos/%s/issues/%d", s.API, s.name, i.number),
	}
}

// listCommentFeed heeds direction only beside sort, as GitHub does.
func (s *Server) listCommentFeed(r *http.Request) answer {
	if !s.has(CommentFeed) {
		return notFound
	}
	type posted struct {
		on *issue
		Comment
	}
	var all []posted
	for _, i := range s.issues {
		for _, c := range i.comments {
			if !i.deleted && !i.transferred {
				all = append(all, posted{i, c})
			}
		}
	}
	slices.SortFunc(all, func(a, b posted) int { return cmp.Compare(a.ID, b.ID) })
	if q := r.URL.Query(); q.Has("sort") && q.Get("direction") == "desc" && s.has(Filters) {
		slices.Reverse(all)
	}
	return paginate(s, r, all, "", func(p posted) object { return s.commentJSON(p.on, p.Comment) })
}

func (s *Server) listComments(r *http.Request, i *issue) answer {
	return paginate(s, r, i.comments, "", func(c Comment) object { return s.commentJSON(i, c) })
}

func (s *Server) postComment(r *http.Request, i *issue) answer {
	var in struct{ Body string }
	if json.NewDecoder(r.Body).Decode(&in) != nil || in.Body == "" {
		return invalid(object{"field": "body", "code": "missing_field"})
	}
	if utf8.RuneCountInString(in.Body) > maxBodyChars {
		return tooLong
	}
	return answer{code: http.StatusCreated, body: s.commentJSON(i, s.comment(s.actor(r), i, in.Body))}
}

func (s *Server) postReaction(r *http.Request, i *issue) answer {
	var in struct{ Content string }
	if json.NewDecoder(r.Body).Decode(&in) != nil || in.Content == "" {
		return invalid(object{"field": "content", "code": "missing_field"})
	}
	a := answer{body: object{"id": i.number, "content": in.Content, "user": user(s.actor(r))}}
	if !slices.Contains(i.reactions, in.Content) {
		i.reactions, a.code = append(i.reactions, in.Content), http.StatusCreated
	}
	return a
}
