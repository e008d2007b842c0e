package report

import (
	"bufio"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// browser drives one tab of headless Chromium through the DevTools protocol, over a pair of pipes.
type browser struct {
	testing.TB
	commands, answers *os.File
	reader            *bufio.Reader
	lastID            int
	session           string
	// consoleErrors holds what the console showed: exceptions, and what the policy refused.
	consoleErrors []string
}

type params map[string]any

func startBrowser(t testing.TB) *browser {
	chromium := testprogram.Need(t, "chromium")
	theirCommands, commands, err := os.Pipe()
	must(t, err)
	answers, theirAnswers, err := os.Pipe()
	must(t, err)
	// Chromium's sandbox cannot start in most containers. It gets only our own pages, and can look up no other host.
	cmd := exec.Command(chromium,
		"--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(),
		"--disable-background-networking", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--window-size=1200,800", "about:blank")
	cmd.ExtraFiles = []*os.File{theirCommands, theirAnswers}
	// With a pipe for its output, Wait also waits for the child processes that write to the profile.
	var output strings.Builder
	cmd.Stderr, cmd.WaitDelay = &output, 10*time.Second
	must(t, cmd.Start())
	must(t, errors.Join(theirCommands.Close(), theirAnswers.Close()))
	t.Cleanup(func() {
		// Chromium ends when its pipe closes.
		if err := errors.Join(commands.Close(), cmd.Wait(), answers.Close()); err != nil {
			t.Logf("chromium: %v\n%s", err, &output)
		}
	})

	b := &browser{TB: t, commands: commands, answers: answers, reader: bufio.NewReader(answers)}
	var tab struct{ TargetID, SessionID string }
	must(t, json.Unmarshal(b.call("Target.createTarget", params{"url": "about:blank"}), &tab))
	must(t, json.Unmarshal(b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}), &tab))
	b.session = tab.SessionID
	b.call("Runtime.enable", params{})
	b.call("Log.enable", params{})
	return b
}

func (b *browser) call(method string, arguments params) json.RawMessage {
	b.Helper()
	b.lastID++
	command, err := json.Marshal(params{"id": b.lastID, "sessionId": b.session, "method": method, "params": arguments})
	must(b, err)
	_, err = b.commands.Write(append(command, 0))
	must(b, err)
	must(b, b.answers.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		text, err := b.reader.ReadBytes(0)
		must(b, err)
		var message struct {
			ID                    int
			Method                string
			Params, Result, Error json.RawMessage
		}
		must(b, json.Unmarshal(text[:len(text)-1], &message))
		switch {
		case message.Error != nil:
			b.Fatalf("%s: %s", method, message.Error)
		case message.ID == b.lastID:
			return message.Result
		case message.Method == "Log.entryAdded" || message.Method == "Runtime.exceptionThrown":
			b.consoleErrors = append(b.consoleErrors, string(message.Params))
		}
	}
}

// eval returns a JavaScript expression's value as text. DevTools is not bound by the page's policy.
func (b *browser) eval(expression string) string {
	b.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	script := "(async () => String(await (" + expression + ")))()"
	must(b, json.Unmarshal(b.call("Runtime.evaluate", params{"expression": script, "awaitPromise": true}), &answer))
	if answer.ExceptionDetails != nil {
		b.Fatalf("%s: %s", expression, answer.ExceptionDetails)
	}
	return answer.Result.Value
}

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
	b.consoleErrors = nil
	b.call("Page.navigate", params{"url": server.URL + fragment})
	b.eval(`document.readyState == "complete" || new Promise(done => addEventListener("load", done))`)
	b.awaitFrame()
}

func (b *browser) awaitFrame() {
	b.eval(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
}

// press presses keys, each one a character or a name.
func (b *browser) press(keys ...string) {
	b.Helper()
	for _, key := range keys {
		code := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event)
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key})
	}
}

// wantVisible compares the texts of the elements that match a selector and are neither hidden nor folded away.
func (b *browser) wantVisible(selector string, want ...string) {
	b.Helper()
	var got []string
	visible := `[...document.querySelectorAll("` + selector + `")].filter(e => e.checkVisibility())`
	must(b, json.Unmarshal([]byte(b.eval(`JSON.stringify(`+visible+`.map(e => e.textContent))`)), &got))
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		b.Errorf("%s: -want +got:\n%s", selector, diff)
	}
}

func (b *browser) want(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}
