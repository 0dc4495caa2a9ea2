package dashboard

import (
	"math"
	"net/http"
	"time"

	"sentinel/orchestrator/stats"
)

func (b *Board) stats(r *http.Request) (stats.Report, error) {
	days, err := number(r, "days", 30, 366)
	if err != nil {
		return stats.Report{}, err
	}
	repo, err := number(r, "repo", 0, math.MaxInt64)
	if err != nil {
		return stats.Report{}, err
	}
	return b.engine.Journal().Stats(repo, int(days), time.Now())
}
