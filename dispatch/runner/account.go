package runner

import (
	"sync"

	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
)

// relative is a price in proportion to Anthropic's, which differ between its
// models only by a factor.
var relative = config.Price{Input: 1, CachedInput: 0.1, Output: 5}

// account is what a run has spent. It is safe for concurrent use.
type account struct {
	// note is called with each new cost.
	note func(usd float64)

	mu     sync.Mutex
	tokens verdict.Tokens
	// pricedUSD is those tokens at the configured prices.
	pricedUSD float64
	// reportedUSD is what the agent's program says that reportedTokens cost.
	reportedUSD    float64
	reportedTokens verdict.Tokens
}

func cost(t verdict.Tokens, p config.Price) float64 {
	return (float64(t.Input)*p.Input + float64(t.CachedInput)*p.CachedInput + float64(t.Output)*p.Output) / 1e6
}

func (a *account) use(t verdict.Tokens, p config.Price) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tokens, a.pricedUSD = a.tokens.Plus(t), a.pricedUSD+cost(t, p)
	a.note(a.usd())
}

func (a *account) report(usd float64, t verdict.Tokens) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reportedUSD, a.reportedTokens = a.reportedUSD+usd, a.reportedTokens.Plus(t)
	a.note(a.usd())
}

func (a *account) spent() (usd float64, tokens verdict.Tokens) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.usd(), a.tokens
}

// usd believes a program that reports its cost. Tokens that passed the proxy and
// that it does not know of, such as its shell's, are charged at its average rate.
func (a *account) usd() float64 {
	if a.reportedUSD == 0 {
		return a.pricedUSD
	}
	known := cost(a.reportedTokens, relative)
	if known == 0 {
		return a.reportedUSD
	}
	return a.reportedUSD * (1 + cost(a.tokens.Beyond(a.reportedTokens), relative)/known)
}

// use counts tokens at their model's price, or else at that of the job's model:
// a reply may name a dated version of it.
func (r *run) use(model string, tokens verdict.Tokens) {
	price, ok := r.Config.Sentinel.PriceOf(model)
	if !ok {
		price, _ = r.Config.Sentinel.PriceOf(r.Model)
	}
	r.account.use(tokens, price)
}

func (r *run) overBudget() bool {
	usd, _ := r.account.spent()
	return r.BudgetUSD > 0 && usd >= r.BudgetUSD
}
