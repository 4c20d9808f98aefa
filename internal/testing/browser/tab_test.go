package browser

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// startChromium returns a browser with an empty profile, which ends with the test.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1400, 900)}
	for _, name := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run",
		"disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(name, true))
	}
	// Chromium refuses to run its sandbox as root. Given no profile folder,
	// chromedp makes a new one and removes it afterwards.
	options = append(options, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return browser
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("REQUIRE_BROWSER") != "" {
		t.Fatal("chromium is not on PATH, and REQUIRE_BROWSER forbids skipping this test")
	}
	t.Skip("chromium is not on PATH")
	return ""
}

// tab is a report open in the browser. Its test fails on any console message,
// and on any request but the one for the file itself.
type tab struct {
	t    *testing.T
	ctx  context.Context
	file string

	mu         sync.Mutex
	complaints []string
}

func openTab(browser context.Context, t *testing.T, r *report.Report, fragment string) *tab {
	t.Helper()
	var page bytes.Buffer
	if err := report.Write(&page, r, "html", report.Style{}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return openFile(browser, t, path, fragment)
}

func openFile(browser context.Context, t *testing.T, path, fragment string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	b := &tab{t: t, ctx: ctx, file: file.String()}
	if err := chromedp.Listen(ctx, b.watch); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, complaint := range b.takeComplaints() {
			t.Error(complaint)
		}
	})
	b.do(chromedp.Navigate(b.file + fragment))
	return b
}

func (b *tab) watch(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != b.file {
			b.complaints = append(b.complaints, "request: "+e.Request.URL)
		}
	case *runtime.EventConsoleAPICalled:
		for _, arg := range e.Args {
			b.complaints = append(b.complaints, fmt.Sprintf("console: %s%s", arg.Value, arg.Description))
		}
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, fmt.Sprintf("exception: %+v", e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, "log: "+e.Entry.Text)
	}
}

func (b *tab) takeComplaints() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	complaints := b.complaints
	b.complaints = nil
	return complaints
}

// patience only turns a hang into a failure.
const patience = time.Minute

// do runs each step, and waits until the page has drawn the address that it led to.
func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	drawn := chromedp.Poll[chromedp.Void](`document.body.dataset.view === location.hash`, chromedp.WithPollingInterval(10*time.Millisecond))
	for _, step := range steps {
		if err := chromedp.Do(ctx, step, drawn); err != nil {
			b.t.Fatal(err)
		}
	}
}

func evaluate[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b *tab) goTo(fragment string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`location.hash = %q`, fragment)))
}

func (b *tab) click(selector string) {
	b.t.Helper()
	if b.count(selector) == 0 {
		b.t.Fatalf("nothing to click at %s", selector)
	}
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(key))
	}
}

func (b *tab) pick(filter, value string) {
	b.t.Helper()
	b.do(chromedp.SetValue(chromedp.CSS("#pick-"+filter), value))
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

func (b *tab) wantCount(selector string, want int) {
	b.t.Helper()
	if got := b.count(selector); got != want {
		b.t.Errorf("%s matches %d elements, want %d", selector, got, want)
	}
}

// wantText checks what a reader sees in the matching elements, with white space collapsed.
func (b *tab) wantText(selector string, wants ...string) {
	b.t.Helper()
	text := evaluate[string](b, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText).join(' ')`, selector)
	text = strings.Join(strings.Fields(text), " ")
	for _, want := range wants {
		if !strings.Contains(text, want) {
			b.t.Errorf("%s lacks %q: %s", selector, want, text)
		}
	}
}

// unfold opens every fold, and those that appear inside them.
func (b *tab) unfold() {
	b.t.Helper()
	evaluate[chromedp.Void](b, `(async () => {
		for (let fold; fold = document.querySelector('details:not([open])');) {
			await new Promise((done) => { fold.addEventListener('toggle', done); fold.open = true; });
		}
	})()`)
}
