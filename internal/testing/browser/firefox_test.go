package browser

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"golang.org/x/net/websocket"
)

// These keep Firefox off the network, and let a test follow links at speed and read the clipboard.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("dom.navigation.navigationRateLimit.count", 0);
user_pref("dom.events.testing.asyncClipboard", true);
`

// firefox speaks WebDriver BiDi, which Firefox has built in. It hears events while it waits for an answer.
type firefox struct {
	socket  *websocket.Conn
	calls   int
	windows map[string]func(complaint string)
}

// object is the parameters of a command, which are only written.
type object = map[string]any

// startFirefox returns a browser with an empty profile, which ends with the test.
func startFirefox(t *testing.T) engine {
	t.Helper()
	const origin = "http://localhost"
	profile := t.TempDir()
	command := exec.CommandContext(t.Context(), findBrowser(t, "firefox-esr", "firefox"),
		"--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "--remote-allow-origins", origin)
	command.Env = append(os.Environ(), "HOME="+profile)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, patience
	output, err := command.StderrPipe()
	if err = errors.Join(err, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600), command.Start()); err != nil {
		t.Fatalf("starting Firefox: %v", err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // It ends by a signal.
	f := &firefox{windows: map[string]func(string){}}
	if f.socket, err = websocket.Dial(listeningAddress(output)+"/session", "", origin); err != nil {
		t.Fatalf("connecting to Firefox: %v", err)
	}
	if err := errors.Join(f.call("session.new", object{"capabilities": object{}}, nil),
		f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)); err != nil {
		t.Fatal(err)
	}
	return f.open
}

func listeningAddress(output io.Reader) string {
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "WebDriver BiDi listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return address
		}
	}
	return ""
}

func (f *firefox) call(method string, parameters object, into any) error {
	f.calls++
	if err := errors.Join(f.socket.SetDeadline(time.Now().Add(patience)),
		websocket.JSON.Send(f.socket, object{"id": f.calls, "method": method, "params": parameters})); err != nil {
		return err
	}
	for {
		var got struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct {
				Text   string
				Source struct{ Context string }
			}
		}
		if err := websocket.JSON.Receive(f.socket, &got); err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}
		switch hear := f.windows[got.Params.Source.Context]; {
		case hear != nil:
			hear("console: " + got.Params.Text)
		case got.ID != f.calls:
		case got.Error != "":
			return fmt.Errorf("%s: %s: %s", method, got.Error, got.Message)
		case into == nil:
			return nil
		default:
			return json.Unmarshal(got.Result, into)
		}
	}
}

// open hears no requests, which the page's policy forbids, and Chromium's run would show.
func (f *firefox) open(t *testing.T, _ string, hear func(string)) window {
	t.Helper()
	var created struct{ Context string }
	if err := f.call("browsingContext.create", object{"type": "tab"}, &created); err != nil {
		t.Fatal(err)
	}
	w := firefoxWindow{f, created.Context}
	f.windows[w.context] = hear
	t.Cleanup(func() {
		if err := w.do("browsingContext.close", object{}); err != nil {
			t.Error(err)
		}
	})
	return w
}

type firefoxWindow struct {
	*firefox
	context string
}

func (w firefoxWindow) do(method string, parameters object) error {
	parameters["context"] = w.context
	return w.call(method, parameters, nil)
}

func (w firefoxWindow) evaluate(expression string) (string, error) {
	var got struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := w.call("script.evaluate", object{"expression": expression, "awaitPromise": true, "target": object{"context": w.context}}, &got)
	if got.ExceptionDetails != nil {
		return "", errors.New(got.ExceptionDetails.Text)
	}
	return got.Result.Value, err
}

func (w firefoxWindow) navigate(address string) error {
	return w.do("browsingContext.navigate", object{"url": address, "wait": "complete"})
}

func (w firefoxWindow) reload() error {
	return w.do("browsingContext.reload", object{"wait": "complete"})
}

func (w firefoxWindow) resize(width, height int) error {
	return w.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}})
}

func (w firefoxWindow) perform(device string, actions ...object) error {
	return w.do("input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}})
}

func (w firefoxWindow) click(x, y float64) error {
	return w.perform("pointer", object{"type": "pointerMove", "x": x, "y": y}, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func (w firefoxWindow) press(keys string) error {
	codes := map[string]string{
		kb.Backspace: "\ue003", kb.Tab: "\ue004", kb.Enter: "\ue006", kb.Escape: "\ue00c",
		kb.ArrowUp: "\ue013", kb.ArrowRight: "\ue014", kb.ArrowDown: "\ue015",
	}
	var actions []object
	for key := range strings.SplitSeq(keys, "") {
		key = cmp.Or(codes[key], key)
		actions = append(actions, object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
	}
	return w.perform("key", actions...)
}
