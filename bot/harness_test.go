package bot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

type (
	files  = forgetest.Files
	change = forgetest.Change
)

// TestMain lets the test program stand in for leadline's own processes.
func TestMain(m *testing.M) {
	roles := map[string]func() error{"worker": analysis.ServeWorker, "replica": serveReplica}
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		forgetest.Main(m)
		return
	}
	if err := roles[os.Args[1]](); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

var quickTiming = queue.Timing{Lease: 10 * time.Second, Beat: 500 * time.Millisecond, Backoff: 20 * time.Millisecond}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantNoText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%s", part, text)
		}
	}
}

// safeBuffer is a log that is read while it is written.
type safeBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *safeBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *safeBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// bot is a server and the forge that it serves.
type bot struct {
	*forgetest.Forge
	t        testing.TB
	settings config.Server
	url      string
	log      safeBuffer
	stop     func()
	// linked has the server link to its full reports.
	linked bool
	// signIn gives it an OAuth application too.
	signIn bool
	// publicHost, if set, is the server's name in those links.
	publicHost string
}

func newBot(t testing.TB, f *forgetest.Forge) *bot {
	b := &bot{Forge: f, t: t, settings: config.DefaultServer()}
	b.settings.DataDir, b.settings.Concurrency = t.TempDir(), 2
	f.Configure(&b.settings)
	t.Cleanup(func() {
		if log := b.log.String(); t.Failed() {
			t.Log(log[max(0, len(log)-6000):])
		}
	})
	return b
}

func startBot(t testing.TB, f *forgetest.Forge, adjust ...func(*config.Server)) *bot {
	b := newBot(t, f)
	for _, apply := range adjust {
		apply(&b.settings)
	}
	b.start()
	return b
}

// longParallel is t.Parallel for a long story that starts no goroutine that other tests do not. With -short it skips.
func longParallel(t *testing.T) {
	if testing.Short() {
		t.Skip("it is long")
	}
	t.Parallel()
}

// allOrFirst returns the variants of a test, or with -short the first.
func allOrFirst[T any](variants ...T) []T {
	if testing.Short() {
		return variants[:1]
	}
	return variants
}

// onEachForge runs a test on GitHub, GitLab and Gitea, each with a server of its own.
// A token on GitHub changes only how the status is set, and is left to the tests of that.
func onEachForge(t *testing.T, test func(*testing.T, *bot), adjust ...func(*config.Server)) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubApp, forgetest.GitLab, forgetest.Gitea) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, startBot(t, forgetest.Start(t, kind), adjust...))
		})
	}
}

func (b *bot) listen() *net.TCPListener {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(b.t, err)
	b.url = "http://" + listener.Addr().String()
	if b.linked {
		b.settings.PublicURL = strings.Replace(b.url, "127.0.0.1", cmp.Or(b.publicHost, "127.0.0.1"), 1)
	}
	if b.signIn {
		b.ConfigureSignIn(&b.settings)
	}
	b.SendWebhooksTo(b.url + "/webhooks/" + b.Name)
	return listener
}

func (b *bot) start() {
	listener := b.listen()
	server := Server{Settings: b.settings, Logger: slog.New(slog.NewTextHandler(&b.log, nil)), timing: quickTiming}
	server.recheck = time.Nanosecond
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- server.Serve(ctx, listener) }()
	b.stop = sync.OnceFunc(func() {
		b.SendWebhooksTo("")
		cancel()
		if err := <-done; err != nil {
			b.t.Errorf("the server ended with: %v", err)
		}
	})
	b.t.Cleanup(b.stop)
}

var oneShot = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

func (b *bot) get(path string) (*http.Response, string) {
	b.t.Helper()
	resp, err := oneShot.Get(b.url + path)
	must(b.t, err)
	body, err := io.ReadAll(resp.Body)
	must(b.t, err)
	must(b.t, resp.Body.Close())
	return resp, string(body)
}

// metric sums the series whose name and labels start with prefix.
func (b *bot) metric(prefix string) (sum float64) {
	b.t.Helper()
	_, page := b.get("/metrics")
	line := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(prefix) + `.* (\S+)$`)
	for _, series := range line.FindAllStringSubmatch(page, -1) {
		value, err := strconv.ParseFloat(series[1], 64)
		must(b.t, err)
		sum += value
	}
	return sum
}

// busyLane matches the depth of a lane that has work. A reminder is none until it is due.
var busyLane = regexp.MustCompile(`(?m)^leadline_queue_depth\{lane="(request|review|target|catch-up|listing)"\} [^0]`)

// settle waits until the events so far, and those that the bot caused, are dealt with.
func (b *bot) settle() {
	b.t.Helper()
	b.Eventually("the queue to empty", func() bool {
		sent := len(b.Deliveries())
		_, page := b.get("/metrics")
		// The depth is missing when the database was too slow to give it.
		known := strings.Contains(page, "\nleadline_queue_depth{")
		return known && !busyLane.MatchString(page) && len(b.Deliveries()) == sent
	})
}

func (b *bot) await(mr *forgetest.MergeRequest, state vcs.State) vcs.Status {
	b.t.Helper()
	mr.AwaitStatus(state)
	b.settle()
	return b.wantState(mr, state)
}

func (b *bot) wantState(mr *forgetest.MergeRequest, state vcs.State) vcs.Status {
	b.t.Helper()
	status := mr.Status()
	if status.State != state {
		b.t.Fatalf("the status is %+v, want %s", status, state)
	}
	return status
}

// errorState is how this forge shows vcs.StateError.
func (b *bot) errorState() vcs.State {
	if b.Kind == forgetest.GitHubApp || b.Kind == forgetest.GitLab {
		return vcs.StateFailure
	}
	return vcs.StateError
}

// awaitReview does something, and waits for the review that it must cause.
func (b *bot) awaitReview(cause func()) {
	b.t.Helper()
	before := b.metric("leadline_reviews_total")
	cause()
	b.Eventually("another review", func() bool { return b.metric("leadline_reviews_total") > before })
	b.settle()
}

func (b *bot) close(mr *forgetest.MergeRequest) {
	b.t.Helper()
	before := strings.Count(b.log.String(), "event=closed")
	mr.Close()
	b.Eventually("the event", func() bool { return strings.Count(b.log.String(), "event=closed") > before })
	b.settle()
}

// say comments at the top level, and returns the bot's answer.
func (b *bot) say(mr *forgetest.MergeRequest, by forgetest.User, text string) string {
	b.t.Helper()
	return b.answerTo(mr, mr.Comment(by, text))
}

// answerTo looks for the answer only where the comment is.
func (b *bot) answerTo(mr *forgetest.MergeRequest, comment vcs.Comment) string {
	b.t.Helper()
	b.Eventually("an answer to "+comment.Body, func() bool { return len(mr.Reactions(comment)) == 2 })
	b.settle()
	neighbours := mr.Comments()
	for _, thread := range mr.Threads() {
		if thread.ID == comment.Thread {
			neighbours = thread.Comments
		}
	}
	answers := ownComments(neighbours, fmt.Sprint(comment.ID, " -->"))
	if len(answers) != 1 {
		b.t.Fatalf("%d answers to %q", len(answers), comment.Body)
	}
	return answers[0].Body
}

func ownComments(comments []vcs.Comment, containing string) []vcs.Comment {
	return slices.DeleteFunc(comments, func(c vcs.Comment) bool {
		return !c.Own || !strings.Contains(c.Body, containing)
	})
}

func (b *bot) summary(mr *forgetest.MergeRequest) string {
	b.t.Helper()
	summaries := slices.DeleteFunc(mr.Comments(), func(c vcs.Comment) bool {
		return !c.Own || !strings.HasPrefix(c.Body, "<!-- leadline:summary")
	})
	if len(summaries) != 1 {
		b.t.Fatalf("request %d has %d summaries, want one", mr.Ref.Number, len(summaries))
	}
	return summaries[0].Body
}

func (b *bot) threads(mr *forgetest.MergeRequest, want int) []vcs.Thread {
	b.t.Helper()
	threads := mr.Threads()
	if len(threads) != want {
		b.t.Fatalf("request %d has %d threads, want %d: %+v", mr.Ref.Number, len(threads), want, threads)
	}
	return threads
}

// wantResolved checks a thread's state on the forges that have one. The Gitea under test may not.
func (b *bot) wantResolved(thread vcs.Thread, resolved bool) {
	b.t.Helper()
	if b.Kind != forgetest.Gitea && thread.Resolved != resolved {
		b.t.Fatalf("resolved is %t for:\n%s", thread.Resolved, thread.Comments[0].Body)
	}
}
