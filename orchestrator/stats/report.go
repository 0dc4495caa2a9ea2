package stats

import (
	"maps"
	"slices"
	"time"
)

// Report covers the whole history, except for Days.
type Report struct {
	Total  Figures   `json:"total"`
	Labels []Figures `json:"by_label"`
	// Models' success rates are of attempts, not rounds, so that a model
	// answers for the work that it handed on.
	Models []Figures `json:"by_model"`
	// Days are oldest first, with none left out.
	Days []Day `json:"by_day"`
}

// Figures are counts and what follows from them. A ratio of nothing is null.
type Figures struct {
	Name string `json:"name,omitempty"`
	Counts
	// SuccessRate leaves out cancelled and refused rounds.
	SuccessRate *float64 `json:"success_rate"`
	// ProofRate is of succeeded rounds.
	ProofRate *float64 `json:"proof_rate"`
	// MergeRate is of the pull requests that are no longer open.
	MergeRate  *float64 `json:"merge_rate"`
	RescueRate *float64 `json:"rescue_rate"`
	// CostPerMerge includes the cost of the work that failed.
	CostPerMerge *float64 `json:"cost_per_merged_usd"`
	// The times run from the request, such as the label, to the pull request.
	MedianSeconds *float64 `json:"median_seconds_to_pull_request"`
	P90Seconds    *float64 `json:"p90_seconds_to_pull_request"`
}

// Day is what happened on a date in UTC.
type Day struct {
	Day string `json:"day"`
	Counts
}

// Dates returns the last n days up to now, oldest first.
func Dates(now time.Time, n int) (dates []string) {
	for back := n - 1; back >= 0; back-- {
		dates = append(dates, dayOf(now.UTC().AddDate(0, 0, -back)))
	}
	return dates
}

// Sum adds tallies up, and lists the given dates.
func Sum(tallies []Tally, dates []string) Report {
	var total Tally
	labels, models, days := sums{}, sums{}, sums{}
	for _, t := range tallies {
		if t.Day != "" {
			days.add(t.Day, t)
			continue
		}
		total.merge(t)
		if labels.add(t.Label, t); t.Model != "" {
			models.add(t.Model, t)
		}
	}
	r := Report{Total: total.figures(""), Labels: labels.figures(), Models: models.figures(), Days: []Day{}}
	for i, m := range r.Models {
		r.Models[i].SuccessRate = ratio(m.Succeeded, m.Succeeded+m.Failed+m.HandedOn)
	}
	for _, date := range dates {
		r.Days = append(r.Days, Day{Day: date, Counts: days[date].Counts})
	}
	return r
}

type sums map[string]Tally

func (s sums) add(name string, t Tally) {
	sum := s[name]
	sum.merge(t)
	s[name] = sum
}

func (s sums) figures() []Figures {
	all := []Figures{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		all = append(all, new(s[name]).figures(name))
	}
	return all
}

func (t *Tally) merge(more Tally) {
	t.add(more.Counts)
	t.Waits.add(more.Waits)
}

func (t *Tally) figures(name string) Figures {
	return Figures{
		Name: name, Counts: t.Counts,
		SuccessRate: ratio(t.Succeeded, t.Succeeded+t.Failed), ProofRate: ratio(t.Proven, t.Succeeded),
		MergeRate: ratio(t.Merged, t.Merged+t.Closed), RescueRate: ratio(t.Rescued, t.Escalated),
		CostPerMerge: ratio(t.CostUSD, t.Merged), MedianSeconds: t.Waits.quantile(0.5), P90Seconds: t.Waits.quantile(0.9),
	}
}

func ratio[N int | float64](part N, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
