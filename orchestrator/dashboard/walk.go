package dashboard

import (
	"strconv"
	"time"

	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/status"
)

func walk(j journal.Journal, from string, now time.Time, visit func(string, status.Card) bool) error {
	first, _ := strconv.ParseUint(from, 10, 31)
	list, err := j.List(journal.Selection{Closed: int(first) + searchRows + 1}, now)
	for i, one := range append(list.Open, list.Closed...) {
		if i >= int(first) && !visit(strconv.Itoa(i), one.Card) {
			break
		}
	}
	return err
}
