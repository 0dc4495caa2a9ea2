package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// Labels returns the labels that were created or applied, in that order.
func (s *Server) Labels() []string {
	defer s.read()()
	return slices.Clone(s.labels)
}

// define reports whether the label is new to the repository.
func (s *Server) define(label string) bool {
	if slices.ContainsFunc(s.labels, func(l string) bool { return strings.EqualFold(l, label) }) {
		return false
	}
	s.labels = append(s.labels, label)
	return true
}

func labelJSON(name string) object { return object{"name": name} }

func (s *Server) listLabels(r *http.Request) answer { return paginate(s, r, s.labels, "", labelJSON) }

func (s *Server) postLabel(r *http.Request) answer {
	var in struct{ Name string }
	if json.NewDecoder(r.Body).Decode(&in) != nil || in.Name == "" {
		return invalid(object{"field": "name", "code": "missing_field"})
	}
	if !s.define(in.Name) {
		return invalid(object{"field": "name", "code": "already_exists"})
	}
	return answer{code: http.StatusCreated, body: labelJSON(in.Name)}
}

func (s *Server) getUser(r *http.Request) answer {
	if !s.has(Identity) || s.actor(r) != Operator {
		return problem(http.StatusForbidden, "Resource not accessible by integration")
	}
	return answer{body: object{"login": Operator, "type": "User", "user_view_type": "private"}}
}

// getRepository gives the bare origin as the address to clone, if there is one.
func (s *Server) getRepository(r *http.Request) answer {
	return answer{body: object{
		"id": s.id, "full_name": s.name, "default_branch": s.options.DefaultBranch,
		"clone_url":   cmp.Or(s.options.GitDir, s.URL+"/"+s.name+".git"),
		"permissions": object{"pull": true, "push": slices.Contains([]string{"write", "maintain", "admin"}, s.roles[s.actor(r)])},
	}}
}

func (s *Server) getPermission(r *http.Request) answer {
	login := r.PathValue("user")
	role := cmp.Or(s.roles[strings.ToLower(login)], "read")
	if strings.HasSuffix(login, "[bot]") {
		return problem(http.StatusNotFound, login+" is not a user")
	}
	permission := cmp.Or(map[string]string{"triage": "read", "maintain": "write"}[role], role)
	return answer{body: object{"permission": permission, "role_name": role, "user": user(login)}}
}
