package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/catalog-audit/catalog-audit/internal/cli"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// engine gives a window of a running browser, which lasts until it is asked for the next. The window tells
// hear of every console message, and of every request but the one for the file.
type engine func(t *testing.T, file string, hear func(complaint string)) window

type window interface {
	navigate(address string) error
	reload() error
	// evaluate awaits an expression that gives a string.
	evaluate(expression string) (string, error)
	click(x, y float64) error
	// press takes characters, and the keys of chromedp's kb.
	press(keys string) error
	resize(width, height int) error
}

// thorough adds the longer explorations.
var thorough = os.Getenv("THOROUGH") != ""

// patience only turns a hang into a failure.
const patience = 3 * time.Minute

func findBrowser(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("REQUIRE_BROWSER") != "" {
		t.Fatalf("%s is not on PATH, and REQUIRE_BROWSER forbids skipping this test", names[0])
	}
	t.Skipf("%s is not on PATH", names[0])
	return ""
}

// tab is a report open in the browser. Its test fails on any complaint.
type tab struct {
	t      *testing.T
	window window

	mu         sync.Mutex
	complaints []string
}

func writePage(t *testing.T, r *result.Report) string {
	t.Helper()
	var page bytes.Buffer
	if err := report.Write(&page, r, "html", report.Style{}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// audit runs a command, and returns the page that it wrote.
func audit(t *testing.T, wantCode int, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	file := filepath.Join(t.TempDir(), "report.html")
	if code := cli.Run(t.Context(), append(args, "--offline", "--no-cache", "-o", "html="+file), nil, &output, &output); code != wantCode {
		t.Fatalf("got exit code %d, want %d:\n%s", code, wantCode, &output)
	}
	return file
}

func openTab(browser engine, t *testing.T, r *result.Report, fragment string) *tab {
	t.Helper()
	return openFile(browser, t, writePage(t, r), fragment)
}

func openFile(browser engine, t *testing.T, path, fragment string) *tab {
	t.Helper()
	b := loadFile(browser, t, path, fragment)
	b.do(nil)
	return b
}

// loadFile does not wait for the page's script.
func loadFile(browser engine, t *testing.T, path, fragment string) *tab {
	t.Helper()
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	b := &tab{t: t}
	b.window = browser(t, file.String(), func(complaint string) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.complaints = append(b.complaints, complaint)
	})
	t.Cleanup(func() {
		for _, complaint := range b.takeComplaints() {
			t.Error(complaint)
		}
	})
	b.must(b.window.resize(1400, 800))
	b.must(b.window.navigate(file.String() + fragment))
	return b
}

func (b *tab) takeComplaints() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	complaints := b.complaints
	b.complaints = nil
	return complaints
}

func (b *tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// do takes the outcome of a step, and waits until the page has drawn the address that it led to.
func (b *tab) do(err error) {
	b.t.Helper()
	b.must(err)
	b.waitFor(`document.body.dataset.view === location.hash || document.querySelector('.failure')`)
}

func (b *tab) waitFor(condition string) {
	b.t.Helper()
	evaluate[struct{}](b, `(async () => { do await new Promise((done) => setTimeout(done, 5)); while (!(%s)); })()`, condition)
}

func evaluate[T any](b *tab, format string, args ...any) (value T) {
	b.t.Helper()
	text, err := b.window.evaluate(`(async () => JSON.stringify(await (` + fmt.Sprintf(format, args...) + `) ?? null))()`)
	b.must(err)
	b.must(json.Unmarshal([]byte(text), &value))
	return value
}

func (b *tab) goTo(fragment string) {
	b.t.Helper()
	evaluate[string](b, `location.hash = %q`, fragment)
	b.do(nil)
}

func (b *tab) reload() {
	b.t.Helper()
	b.do(b.window.reload())
}

func (b *tab) resize(width, height int) {
	b.t.Helper()
	b.must(b.window.resize(width, height))
	b.waitFor(fmt.Sprint("innerWidth === ", width))
}

// click uses the mouse, so what is hidden or covered cannot be clicked.
func (b *tab) click(selector string) {
	b.t.Helper()
	at := evaluate[[]float64](b, `((node) => {
		node?.scrollIntoView({ block: 'center', inline: 'center' });
		const box = node?.getClientRects()[0];
		return box && [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(%q))`, selector)
	if at == nil {
		b.t.Fatalf("nothing to click at %s", selector)
	}
	b.do(b.window.click(at[0], at[1]))
}

func (b *tab) focus(selector string) {
	b.t.Helper()
	evaluate[struct{}](b, `document.querySelector(%q).focus()`, selector)
}

func (b *tab) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.do(b.window.press(key))
	}
}

func (b *tab) pick(filter, value string) {
	b.t.Helper()
	evaluate[bool](b, `Object.assign(document.getElementById(%q), { value: %q }).dispatchEvent(new Event('change'))`, "pick-"+filter, value)
	b.do(nil)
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

// text is what a reader sees in the matching elements, with white space collapsed.
func (b *tab) text(selector string) string {
	b.t.Helper()
	text := evaluate[string](b, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText).join(' ')`, selector)
	return strings.Join(strings.Fields(text), " ")
}

func (b *tab) wantText(selector string, wants ...string) {
	b.t.Helper()
	text := b.text(selector)
	for _, want := range wants {
		if !strings.Contains(text, want) {
			b.t.Errorf("%s lacks %q: %s", selector, want, text)
		}
	}
}

func (b *tab) wantNoText(selector, unwanted string) {
	b.t.Helper()
	if text := b.text(selector); text == "" || strings.Contains(text, unwanted) {
		b.t.Errorf("%s is empty, or has %q: %s", selector, unwanted, text)
	}
}

// unfold opens every fold, and those that appear inside them.
func (b *tab) unfold() {
	b.t.Helper()
	evaluate[struct{}](b, `(async () => {
		for (let fold; fold = document.querySelector('details:not([open])');) {
			await new Promise((done) => { fold.addEventListener('toggle', done); fold.open = true; });
		}
	})()`)
}
