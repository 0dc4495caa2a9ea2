package dashboard

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/orchestrator/status"
)

const (
	pageRows = 50
	// searchRows bounds one call's work. The page calls again until it has enough.
	searchRows = 1000
)

// page is some signals' cards: the open ones, oldest first, and then the others,
// the last to change first.
type page struct {
	Signals []json.RawMessage `json:"signals"`
	// Next is where to go on from, or empty at the end.
	Next string `json:"next"`
}

func (b *Board) list(r *http.Request) (page, error) {
	limit, err := number(r, "limit", pageRows, pageRows)
	if err != nil {
		return page{}, err
	}
	query := r.URL.Query()
	want := filter{words: strings.Fields(strings.ToLower(query.Get("q"))), repo: query.Get("repo"), states: query["state"]}
	found, seen := page{Signals: []json.RawMessage{}}, 0
	err = b.engine.Journal().Walk(query.Get("from"), time.Now(), func(place string, card status.Card) bool {
		if len(found.Signals) == int(limit) || seen == searchRows {
			found.Next = place
			return false
		}
		if seen++; want.matches(card) {
			found.Signals = append(found.Signals, json.RawMessage(card))
		}
		return true
	})
	return found, err
}

// filter is a search. Its zero value matches every signal.
type filter struct {
	words []string
	repo  string
	// states may hold "review", for an open pull request.
	states []string
}

func (f filter) matches(card status.Card) bool {
	if f.repo != "" && f.repo != gjson.GetBytes(card, "repo").Str {
		return false
	}
	inState := func(state string) bool {
		return state == string(card.State()) || state == "review" && card.HasOpenPull()
	}
	if len(f.states) > 0 && !slices.ContainsFunc(f.states, inState) {
		return false
	}
	return !slices.ContainsFunc(f.words, func(word string) bool { return !mentions(card, word) })
}

// mentions takes "#42" as an issue's number, and any other word as part of a name.
func mentions(card status.Card, word string) bool {
	if digits, ok := strings.CutPrefix(word, "#"); ok {
		if issue, err := strconv.ParseInt(digits, 10, 64); err == nil {
			return gjson.GetBytes(card, "issue").Int() == issue
		}
	}
	return slices.ContainsFunc([]string{"title", "id", "label", "repo"}, func(field string) bool {
		return strings.Contains(strings.ToLower(gjson.GetBytes(card, field).Str), word)
	})
}
