// Package chromiumtest drives a real Chromium for tests, on pages that are served on loopback.
//
// The package serves leadline's own tests, and its names may change in any release.
package chromiumtest

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// OtherHost leads the browser to 127.0.0.1 too, but counts as another site.
const OtherHost = "leadline.example.test"

// Browser drives one tab of headless Chromium through the DevTools protocol, over a pair of pipes.
type Browser struct {
	testing.TB
	commands, answers *os.File
	reader            *bufio.Reader
	lastID, loads     int
	session           string
	// ConsoleErrors holds what the console showed: exceptions, and what the policy refused.
	ConsoleErrors []string
}

// Params are the arguments of a command.
type Params map[string]any

// Start runs Chromium until the test ends. Without the program the test is skipped, or fails in CI.
func Start(t testing.TB) *Browser {
	chromium := testprogram.Need(t, "chromium")
	theirCommands, commands, err := os.Pipe()
	testprogram.Must(t, err)
	answers, theirAnswers, err := os.Pipe()
	testprogram.Must(t, err)
	// Chromium's sandbox cannot start in most containers. It gets only our own pages, and can look up no other host.
	cmd := exec.Command(chromium,
		"--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(),
		"--disable-background-networking", "--no-proxy-server",
		"--host-resolver-rules=MAP "+OtherHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--window-size=1200,800", "about:blank")
	cmd.ExtraFiles = []*os.File{theirCommands, theirAnswers}
	// With a pipe for its output, Wait also waits for the child processes that write to the profile.
	var output strings.Builder
	cmd.Stderr, cmd.WaitDelay = &output, 10*time.Second
	testprogram.Must(t, cmd.Start())
	testprogram.Must(t, errors.Join(theirCommands.Close(), theirAnswers.Close()))
	t.Cleanup(func() {
		// Chromium ends when its pipe closes.
		if err := errors.Join(commands.Close(), cmd.Wait(), answers.Close()); err != nil {
			t.Logf("chromium: %v\n%s", err, &output)
		}
	})

	b := &Browser{TB: t, commands: commands, answers: answers, reader: bufio.NewReader(answers)}
	var tab struct{ TargetID, SessionID string }
	testprogram.Must(t, json.Unmarshal(b.Call("Target.createTarget", Params{"url": "about:blank"}), &tab))
	attached := b.Call("Target.attachToTarget", Params{"targetId": tab.TargetID, "flatten": true})
	testprogram.Must(t, json.Unmarshal(attached, &tab))
	b.session = tab.SessionID
	b.Call("Runtime.enable", Params{})
	b.Call("Log.enable", Params{})
	return b
}

// Call sends a command, and returns its result.
func (b *Browser) Call(method string, arguments Params) json.RawMessage {
	b.Helper()
	b.lastID++
	command, err := json.Marshal(Params{"id": b.lastID, "sessionId": b.session, "method": method, "params": arguments})
	testprogram.Must(b, err)
	_, err = b.commands.Write(append(command, 0))
	testprogram.Must(b, err)
	for {
		if m := b.receive(); m.Error != nil {
			b.Fatalf("%s: %s", method, m.Error)
		} else if m.ID == b.lastID {
			return m.Result
		}
	}
}

// message is the answer to a command, or an event.
type message struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

func (b *Browser) receive() (m message) {
	b.Helper()
	testprogram.Must(b, b.answers.SetReadDeadline(time.Now().Add(2*time.Minute)))
	text, err := b.reader.ReadBytes(0)
	testprogram.Must(b, err)
	testprogram.Must(b, json.Unmarshal(text[:len(text)-1], &m))
	switch m.Method {
	case "Log.entryAdded", "Runtime.exceptionThrown":
		b.ConsoleErrors = append(b.ConsoleErrors, string(m.Params))
	case "Page.loadEventFired":
		b.loads++
	}
	return m
}

// Follow runs a JavaScript statement that leads to another page, and waits until that has loaded.
func (b *Browser) Follow(statement string) {
	b.Helper()
	b.Call("Page.enable", Params{})
	before := b.loads
	b.Eval("setTimeout(() => {" + statement + "})")
	for b.loads == before {
		b.receive()
	}
}

// Eval returns a JavaScript expression's value as text. DevTools is not bound by the page's policy.
func (b *Browser) Eval(expression string) string {
	b.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	script := "(async () => String(await (" + expression + ")))()"
	evaluated := b.Call("Runtime.evaluate", Params{"expression": script, "awaitPromise": true})
	testprogram.Must(b, json.Unmarshal(evaluated, &answer))
	if answer.ExceptionDetails != nil {
		b.Fatalf("%s: %s", expression, answer.ExceptionDetails)
	}
	return answer.Result.Value
}
