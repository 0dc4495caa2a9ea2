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
)

// numberedPages is how deep page numbers go before only cursors do. On GitHub
// it is usually 100.
const numberedPages = 3

var notFound = problem(http.StatusNotFound, "Not Found")

// object is a JSON object. Replies are spelled out here, not built from
// go-github's types, so that the two can disagree.
type object map[string]any

type answer struct {
	code   int
	header http.Header
	body   any
}

// handler runs with the server's lock held.
type handler func(*http.Request) answer

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h(r).write(w) }

func (a answer) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.header)
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(cmp.Or(a.code, http.StatusOK))
	if a.body != nil {
		_ = json.NewEncoder(w).Encode(a.body)
	}
}

func problem(code int, message string) answer {
	return answer{code: code, body: object{"message": message}}
}

func invalid(detail object) answer {
	return answer{code: http.StatusUnprocessableEntity, body: object{"message": "Validation Failed", "errors": []object{detail}}}
}

func redirect(code int, to string) answer {
	return answer{code: code, header: http.Header{"Location": {to}}, body: object{"message": "Moved", "url": to}}
}

// byName checks the repository's name. An old one gets a 301 even for a
// write, the harder of the two cases for a client.
func (s *Server) byName(next handler) handler {
	return func(r *http.Request) answer {
		name := r.PathValue("owner") + "/" + r.PathValue("repo")
		switch {
		case strings.EqualFold(name, s.name):
			return next(r)
		case slices.Contains(s.formerly, strings.ToLower(name)):
			return redirect(http.StatusMovedPermanently, s.API+s.byID()+strings.TrimPrefix(r.URL.RequestURI(), "/repos/"+name))
		}
		return notFound
	}
}

// paginate renders one page of items. With a field, the page is an object that
// holds the list under that name.
func paginate[T any](s *Server, r *http.Request, items []T, field string, render func(T) object) answer {
	q := r.URL.Query()
	number := func(name string, unset int) int {
		if n, err := strconv.Atoi(q.Get(name)); err == nil && n > 0 {
			return n
		}
		return unset
	}
	size, page := min(number("per_page", 30), 100), number("page", 1)
	if page > numberedPages {
		return problem(http.StatusUnprocessableEntity, "Pagination with the page parameter is not supported for large datasets, please use cursor based pagination (after/before)")
	}
	start := min(number("after", (page-1)*size), len(items))
	end := min(start+size, len(items))
	list := []object{}
	for _, item := range items[start:end] {
		list = append(list, render(item))
	}
	a := answer{body: list}
	if field != "" {
		a.body = object{"total_count": len(items), field: list}
	}
	if end < len(items) {
		if q.Has("after") || page == numberedPages {
			q.Del("page")
			q.Set("after", strconv.Itoa(end))
		} else {
			q.Set("page", strconv.Itoa(page+1))
		}
		a.header = http.Header{"Link": {fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.API, r.URL.Path, q.Encode())}}
	}
	return a
}

func user(login string) object {
	switch {
	case login == "":
		return nil
	case strings.HasSuffix(login, "[bot]"):
		return object{"login": login, "type": "Bot"}
	}
	return object{"login": login, "type": "User"}
}
