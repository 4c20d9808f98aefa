package browser

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// startChromium returns a browser with an empty profile, which ends with the test.
func startChromium(t *testing.T) engine {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(findBrowser(t, "chromium", "chromium-browser", "google-chrome")), chromedp.WSURLReadTimeout(patience)}
	// A test follows links faster than Chromium lets a page do.
	for _, name := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-ipc-flooding-protection",
		"disable-background-networking", "disable-component-update", "disable-sync", "in-process-gpu", "disable-software-rasterizer", "kiosk", "disable-extensions", "disable-component-extensions-with-background-pages"} {
		options = append(options, chromedp.Flag(name, true))
	}
	// These features only cost time here, mostly by starting or keeping a process for each report.
	options = append(options, chromedp.Flag("disable-site-isolation-trials", true), chromedp.Flag("disable-features", "BackForwardCache,SpareRendererForSitePerProcess,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup,Translate,OptimizationHints,MediaRouter"))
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
	if _, err := chromedp.CallBrowser(browser, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-read"}, Setting: cdpbrowser.PermissionSettingGranted,
	}); err != nil {
		t.Fatal(err)
	}
	// All tests share one tab, as a new one costs a process.
	type listener struct {
		file string
		hear func(string)
	}
	var current atomic.Pointer[listener]
	current.Store(&listener{hear: func(string) {}})
	if err := chromedp.Listen(browser, func(event any) { watchChromium(event, current.Load().file, current.Load().hear) }); err != nil {
		t.Fatal(err)
	}
	return func(_ *testing.T, file string, hear func(string)) window {
		current.Store(&listener{file, hear})
		return chromiumWindow{browser}
	}
}

func watchChromium(event any, file string, hear func(string)) {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != file {
			hear("request: " + e.Request.URL)
		}
	case *runtime.EventConsoleAPICalled:
		for _, arg := range e.Args {
			hear(fmt.Sprintf("console: %s%s", arg.Value, arg.Description))
		}
	case *runtime.EventExceptionThrown:
		hear(fmt.Sprintf("exception: %+v", e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		hear("log: " + e.Entry.Text)
	}
}

type chromiumWindow struct{ ctx context.Context }

func (w chromiumWindow) do(action chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, action)
}

func (w chromiumWindow) evaluate(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

func (w chromiumWindow) navigate(address string) error { return w.do(chromedp.Navigate(address)) }

func (w chromiumWindow) reload() error { return w.do(chromedp.Reload()) }

func (w chromiumWindow) click(x, y float64) error { return w.do(chromedp.MouseClickXY(x, y)) }

func (w chromiumWindow) press(keys string) error { return w.do(chromedp.KeyEvent(keys)) }

func (w chromiumWindow) resize(width, height int) error {
	return w.do(chromedp.EmulateViewport(int64(width), int64(height)))
}
