package report

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/leadline-bot/leadline/deploy/testprogram/chromiumtest"
)

// browser shows reports in Chromium.
type browser struct{ *chromiumtest.Browser }

func startBrowser(t testing.TB) *browser { return &browser{chromiumtest.Start(t)} }

// show serves a report, with the policy in a header unless that is empty, and waits until it is painted.
func (b *browser) show(r *Report, policy, fragment string) {
	b.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		if err := WriteHTML(w, r); err != nil {
			b.Error(err)
		}
	}))
	b.Cleanup(server.Close)
	b.ConsoleErrors = nil
	b.Call("Page.navigate", chromiumtest.Params{"url": server.URL + fragment})
	b.Eval(`document.readyState == "complete" || new Promise(done => addEventListener("load", done))`)
	b.awaitFrame()
}

func (b *browser) awaitFrame() {
	b.Eval(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
}

// press presses keys, each one a character or a name.
func (b *browser) press(keys ...string) {
	b.Helper()
	for _, key := range keys {
		code := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]
		event := chromiumtest.Params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		b.Call("Input.dispatchKeyEvent", event)
		b.Call("Input.dispatchKeyEvent", chromiumtest.Params{"type": "keyUp", "key": key})
	}
}

// wantVisible compares the texts of the elements that match a selector and are neither hidden nor folded away.
func (b *browser) wantVisible(selector string, want ...string) {
	b.Helper()
	var got []string
	visible := `[...document.querySelectorAll("` + selector + `")].filter(e => e.checkVisibility())`
	must(b, json.Unmarshal([]byte(b.Eval(`JSON.stringify(`+visible+`.map(e => e.textContent))`)), &got))
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		b.Errorf("%s: -want +got:\n%s", selector, diff)
	}
}

func (b *browser) want(expression, want string) {
	b.Helper()
	if got := b.Eval(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}
