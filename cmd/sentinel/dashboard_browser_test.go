package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/testenv"
)

// tab is a tab of a real Chromium. An exception or a breach of the page's policy fails the test.
type tab struct {
	t   *testing.T
	r   *rig.Rig
	ctx context.Context
}

func openBrowser(t *testing.T, r *rig.Rig) tab {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Chromium(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Env("HOME="+r.Home),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("force-prefers-reduced-motion", true), // drawing spinners with no GPU is costly
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	t.Cleanup(cancel)
	return tab{t, r, ctx}.another()
}

func (b tab) another() tab {
	ctx, cancel := chromedp.NewContext(b.ctx)
	b.ctx = ctx
	b.do()
	messages := chromedp.Console(ctx)
	var reader sync.WaitGroup
	reader.Go(func() {
		for m, err := range messages {
			if err == nil && m.Source != "network" && (m.Type == chromedp.ConsoleException || m.Type == "error") {
				b.t.Errorf("the page says: %s (%s:%d)", m.Text, m.URL, m.Line+1)
			}
		}
	})
	b.t.Cleanup(func() {
		if b.t.Failed() {
			text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("location.hash + '\\n' + document.body.innerText.slice(0, 3000)"))
			b.t.Logf("the page reads:\n%s", text)
		}
		cancel()
		reader.Wait()
	})
	return b
}

// dashboardLink asks the daemon, once it is up.
func dashboardLink(r *rig.Rig) (link string) {
	r.Until("the dashboard is up", func() bool {
		out, err := r.Try("dashboard")
		link = strings.TrimSpace(out)
		return err == nil
	})
	return link
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, actions...))
}

// visit loads a page afresh, even if only its fragment differs.
func (b tab) visit(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return value
}

func (b tab) until(condition string) {
	b.t.Helper()
	b.r.Until(condition, func() bool { return b.eval("Boolean("+condition+")") == "true" })
}

// sees waits until something that matches the selector shows each text.
func (b tab) sees(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))", selector, text))
	}
}

// click waits until the element is the one under its own middle. Aiming and
// clicking are one step, so the page cannot move between them.
func (b tab) click(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(e => {
		if (!e?.checkVisibility() || e.disabled) return false;
		e.scrollIntoView({block: 'center', behavior: 'instant'});
		const {x, y, width, height} = e.getBoundingClientRect();
		if (!e.contains(document.elementFromPoint(x + width / 2, y + height / 2))) return false;
		e.focus();
		e.click();
		return true;
	})(document.querySelector(%q))`, selector))
}

func (b tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}
