package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

func (s *Server) onPull(next func(*http.Request, *issue) answer) handler {
	return s.onIssue(func(r *http.Request, i *issue) answer {
		if i.pull == nil {
			return notFound
		}
		return next(r, i)
	})
}

// headLabel is owner:branch.
func (s *Server) headLabel(p *pull) string {
	owner, _, _ := strings.Cut(s.name, "/")
	return cmp.Or(p.fork, owner) + ":" + p.head
}

// pullJSON has what lists have, which leaves out merged and mergeable.
func (s *Server) pullJSON(i *issue) object {
	p := i.pull
	label := s.headLabel(p)
	owner, _, _ := strings.Cut(label, ":")
	_, repo, _ := strings.Cut(s.name, "/")
	o := object{
		"number": i.number, "title": i.Title, "body": i.Body, "state": i.state(), "draft": p.draft,
		"html_url": s.webURL(i), "user": user(i.Author), "merged_at": nil, "base": object{"ref": p.base},
		"head": object{"ref": p.head, "sha": s.headSHA(i), "label": label, "repo": object{"full_name": owner + "/" + repo}},
	}
	if p.merged {
		o["merged_at"] = i.updated
	}
	return o
}

func (s *Server) getPull(_ *http.Request, i *issue) answer {
	o := s.pullJSON(i)
	o["merged"], o["mergeable"], o["mergeable_state"] = i.pull.merged, !i.pull.conflict, "clean"
	if i.pull.conflict {
		o["mergeable_state"] = "dirty"
	}
	return answer{body: o}
}

// listPulls ignores a head that lacks its owner, as GitHub does.
func (s *Server) listPulls(r *http.Request) answer {
	head := r.URL.Query().Get("head")
	pulls := slices.DeleteFunc(slices.Clone(s.issues), func(i *issue) bool {
		return i.pull == nil || s.has(Filters) && (!i.inState(r) || strings.Contains(head, ":") && !strings.EqualFold(head, s.headLabel(i.pull)))
	})
	slices.Reverse(pulls)
	return paginate(s, r, pulls, "", s.pullJSON)
}

type pullInput struct {
	Title, Body, Head, Base string
	Draft                   bool
}

func (s *Server) postPull(r *http.Request) answer {
	var in pullInput
	if json.NewDecoder(r.Body).Decode(&in) != nil || in.Title == "" {
		return invalid(object{"field": "title", "code": "missing_field"})
	}
	p := &pull{head: in.Head, base: in.Base, draft: in.Draft}
	custom := func(message string) answer { return invalid(object{"code": "custom", "message": message}) }
	switch head, base := s.tip(in.Head), s.tip(in.Base); {
	case head == "":
		return invalid(object{"field": "head", "code": "invalid"})
	case base == "":
		return invalid(object{"field": "base", "code": "invalid"})
	case head == base:
		return custom("No commits between " + in.Base + " and " + in.Head)
	case utf8.RuneCountInString(in.Body) > maxBodyChars:
		return tooLong
	case in.Draft && !s.has(Drafts):
		return custom("Draft pull requests are not supported in this repository.")
	case slices.ContainsFunc(s.issues, func(i *issue) bool { return i.pull != nil && !i.closed && s.headLabel(i.pull) == s.headLabel(p) }):
		return custom("A pull request already exists for " + s.headLabel(p) + ".")
	}
	i := s.open(Issue{Title: in.Title, Body: in.Body, Author: s.actor(r)})
	i.pull = p
	return answer{code: http.StatusCreated, body: s.pullJSON(i)}
}

func (s *Server) patchPull(r *http.Request, i *issue) answer {
	in := pullInput{Title: i.Title, Body: i.Body}
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		return problem(http.StatusBadRequest, "Problems parsing JSON")
	}
	if utf8.RuneCountInString(in.Body) > maxBodyChars {
		return tooLong
	}
	i.Title, i.Body, i.updated = in.Title, in.Body, s.tick(i)
	return s.getPull(r, i)
}

func (s *Server) listReviews(r *http.Request, i *issue) answer {
	return paginate(s, r, i.pull.reviews, "", func(review Review) object {
		o := object{"id": review.id, "user": user(review.Author), "state": review.State, "body": review.Body}
		if review.State != "PENDING" {
			o["submitted_at"] = review.submitted
		}
		return o
	})
}

func (s *Server) listInline(r *http.Request, i *issue) answer {
	var comments []object
	for _, review := range i.pull.reviews {
		for _, c := range review.Inline {
			comments = append(comments, object{
				"id": len(comments) + 1, "pull_request_review_id": review.id, "user": user(review.Author),
				"path": c.Path, "line": c.Line, "body": c.Body,
			})
		}
	}
	return paginate(s, r, comments, "", func(o object) object { return o })
}
