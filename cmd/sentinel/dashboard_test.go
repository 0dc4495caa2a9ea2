package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sentinel/cmd/internal/rig"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/dashboard/boardtest"
	"sentinel/sources/github/githubtest"
)

// markup would leave its mark on the window, were it ever parsed.
const markup = `<img src=x onerror=window.marked=1></script><svg onload=window.marked=1>{{7*7}}&amp;`

func TestDashboardFollowsAndSteersWork(t *testing.T) {
	r := setUp(t, `{"sentinel.max_concurrent_agents": 1}`)
	r.Agent(fmt.Sprintf(`echo 'said %s'; gate "git push --force origin main"
		until grep -q "go ahead" "$SENTINEL_INBOX"; do sleep 0.1; done
		echo heard; hold finish; fix; echo '%[1]s' >'notes/<b>.md'`, markup))
	r.Start()
	b := openBrowser(t, r)
	b.visit(dashboardLink(r))
	b.sees(".empty", "Ready for the first issue", rig.Fix)

	b.click("#pause")
	b.sees(".banner", "Dispatch is paused")
	n := r.GitHub.AddIssue(githubtest.Issue{Title: markup + " \u202e" + strings.Repeat("W", 150), Labels: []string{rig.Fix}})
	b.sees(".row", markup+" ‹U+202E›WWW", "Dispatch is paused")
	b.click("#pause")
	b.sees(".agent", markup, "junior", "attempt 1")

	b.press("j" + kb.Enter)
	b.sees(".lines", "said "+markup)
	b.click("#message")
	b.press("go ahead" + kb.Enter)
	b.sees(".lines", "heard")
	b.press(kb.Escape + "5")
	b.sees(".denials", "git push --force origin main")

	b.click("#cancel")
	b.click("dialog .danger")
	b.sees(".why", "Cancelled by the operator")
	r.Await(n, "cancelled")
	b.press("2")
	b.click("#retry")
	b.sees(".caption", "Run 2")
	b.sees(".lines", "said")
	b.click("#message")
	b.press("go ahead" + kb.Enter + kb.Escape)
	r.Release("finish")
	b.sees(".standing", "Succeeded", "Proven", "Draft")
	equal(t, "the link", b.eval(`document.querySelector('a.pull-draft').href`), r.Await(n, "succeeded").PullRequest)

	// Every view must fit a phone, whatever it holds.
	b.do(chromedp.EmulateViewport(360, 740))
	for _, view := range [][]string{
		{"1", ".timeline", "Labelled", markup, "go ahead"},
		{"2", ".transcript", "said " + markup, "Ended"},
		{"3", ".diff", "notes/<b>.md", "+" + markup, "+fixed"},
		{"4", ".verdict", "sh test.sh", "failed, as it should", markup},
		{"t", "main", "100%", "junior"},
		{"s", ".row", markup},
		{"o", ".legend", "1 succeeded"},
	} {
		b.press(view[0])
		b.sees(view[1], view[2:]...)
		equal(t, "markup in "+view[1], b.eval(`[window.marked, document.querySelectorAll('main img, main script').length]`), ",0")
		equal(t, "overflow in "+view[1], b.eval(`document.documentElement.scrollWidth > innerWidth`), "false")
	}
	const ground = `getComputedStyle(document.body).backgroundColor`
	was := b.eval(ground)
	b.click("#theme")
	b.until(fmt.Sprintf("%s !== %q", ground, was))
}

func TestDashboardOpensOnlyFromItsLink(t *testing.T) {
	r := setUp(t)
	daemon := r.Start()
	link, b := dashboardLink(r), openBrowser(t, r)
	address, ticket, _ := strings.Cut(link, "/#ticket=")
	b.visit(address)
	b.sees(".locked", "sentinel dashboard")
	b.visit(address + "/#ticket=spent")
	b.sees(".locked", "has been used")
	b.eval(fmt.Sprintf("location.href = %q", link))
	b.sees(".link", "Live")

	token := b.eval("sessionStorage.token")
	history, err := chromedp.Run(b.ctx, chromedp.NavigationEntries())
	must(t, err)
	for _, entry := range history.Entries {
		lacks(t, "the history", entry.URL, ticket, token)
	}
	equal(t, "cookies and lasting storage", b.eval("[document.cookie, localStorage.length]"), ",0")
	equal(t, "files from elsewhere", b.eval("performance.getEntriesByType('resource').filter(e => !e.name.startsWith(origin)).length"), "0")
	lacks(t, "the daemon's log", daemon.Output(), ticket, token)
	b.do(chromedp.Reload())
	b.sees(".link", "Live")

	second := b.another()
	second.visit(address + "/#/stats")
	second.sees("h1", "Stats")

	daemon.Kill()
	second.sees(".banner", "out of date")
}

func TestDashboardHoldsLittleOfALongHistory(t *testing.T) {
	r := setUp(t)
	must(t, os.Mkdir(r.State, 0o700))
	ledger := boardtest.OpenLedger(t, filepath.Join(r.State, "ledger.db"))
	ledger.AddFinished(1, 1099) // more than one call of a search looks at
	id := ledger.Add(boardtest.Work{Issue: 1100, State: core.Failed, Worker: "rack-2", Repo: core.Repository{ID: 2, Name: "acme/gadgets"}})
	ledger.Close()
	r.Start()
	link := dashboardLink(r)
	b := openBrowser(t, r)
	b.visit(link)
	b.sees(".row", "acme/gadgets#1100")

	b.press("/")
	b.until(`document.activeElement.type === 'search' && document.querySelectorAll('.row').length === 50`)
	b.press("#1")
	b.until(`document.querySelectorAll('.row').length === 1 && document.querySelector('.title').innerText === 'Case 1'`)
	b.press(kb.Backspace + kb.Backspace)
	b.sees("footer", "50 signals on page 1")
	b.click("#next")
	b.sees(".row", "Case 1050")

	// 100 MB, of which all but the end is a hole.
	log := filepath.Join(r.State, "runs", core.RunID(id, 1), "log")
	must(t, os.MkdirAll(filepath.Dir(log), 0o700))
	file, err := os.Create(log)
	must(t, err)
	defer file.Close()
	var end []byte
	for line := range 30_000 {
		end = fmt.Appendf(end, "\n    line %05d of a long transcript, padded to a usual length", line)
	}
	_, err = file.WriteAt(end, 100<<20)
	must(t, err)
	b.eval(fmt.Sprintf("location.hash = '#/signal/%s/transcript'", id))
	b.sees(".runs", "on rack-2")
	b.sees(".lines", "line 29999")
	const first = `document.querySelector('.lines').firstChild.from`
	for range 18 {
		was := b.eval(first)
		b.eval(`document.querySelector('.screen .more').click()`)
		b.until(first + " < " + was)
	}
	equal(t, "the page holds at most 1 MiB", b.eval(`document.querySelector('.lines').textContent.length <= 1 << 20`), "true")
	lacks(t, "the last stretch", b.eval(`document.querySelector('.lines').textContent.slice(-100)`), "line 29999")
	b.click("#to-end")
	b.sees(".lines", "line 29999")
}

func TestWorkGoesOnWhenTheDashboardsPortIsTaken(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	r := setUp(t, fmt.Sprintf(`{"sentinel.listen": %q}`, taken.Addr()))
	lacks(t, "a single pass", r.Once(), "dashboard")
	n := refusedIssue(r)
	daemon := r.Start()
	r.Await(n, "refused")
	r.Until("the log says why", func() bool { return strings.Contains(daemon.Output(), "there is no dashboard") })
	out, _ := r.Try("dashboard")
	contains(t, "sentinel dashboard", out, "address already in use", "sentinel.listen")
}
