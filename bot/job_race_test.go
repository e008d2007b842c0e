package bot

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// through has the job's calls to the API pass before, which may hold them up.
func (r runner) through(f *forgetest.Forge, before func(*http.Request)) runner {
	forge, err := url.Parse(f.URL)
	must(r.t, err)
	proxy := httputil.NewSingleHostReverseProxy(forge)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		before(call)
		proxy.ServeHTTP(w, call)
	}))
	r.t.Cleanup(server.Close)
	r.env["GITHUB_SERVER_URL"], r.env["CI_SERVER_URL"] = server.URL, server.URL
	return r
}

// start runs the job in the background, and returns what waits for its log.
func (r runner) start() (wait func() string) {
	var log string
	var err error
	var running sync.WaitGroup
	running.Go(func() { log, err = r.try() })
	return func() string {
		r.t.Helper()
		running.Wait()
		must(r.t, err)
		return log
	}
}

// meeting holds the first post to a path until there is a second.
func meeting(t *testing.T, path string) func(*http.Request) {
	var calls atomic.Int32
	matches, met := regexp.MustCompile(path).MatchString, make(chan struct{})
	return func(call *http.Request) {
		if call.Method != http.MethodPost || !matches(call.URL.Path) {
			return
		}
		if calls.Add(1) == 2 {
			close(met)
		}
		select {
		case <-met:
		case <-time.After(time.Minute):
			t.Errorf("only one job posted to %s", path)
		}
	}
}

func TestTwoJobsAtOncePostOnce(t *testing.T) {
	t.Parallel()
	for _, kind := range allOrFirst(forgetest.GitHubToken, forgetest.GitLab, forgetest.Gitea) {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			b := newBot(t, forgetest.Start(t, kind))
			repo := b.NewRepo(fleet)
			mr := repo.Open(change{Files: brokenShop})
			threads, summaries := meeting(t, "/(reviews|discussions)$"), meeting(t, `(issues/\d+/comments|/notes)$`)
			both := func(call *http.Request) {
				threads(call)
				summaries(call)
			}
			first := newRunner(t, b.Forge, repo, mr).through(b.Forge, both).start()
			second := newRunner(t, b.Forge, repo, mr).through(b.Forge, both).start()
			first()
			second()
			wantText(t, b.threads(mr, 1)[0].Comments[0].Body+b.summary(mr), "`schema-invalid`", "1 blocking finding")
			if kind != forgetest.GitHubToken {
				return
			}

			mr.Comment(forgetest.Writer, "/leadline accept it is meant")
			answers := meeting(t, `issues/\d+/comments$`)
			first = newRunner(t, b.Forge, repo, mr).through(b.Forge, answers).start()
			second = newRunner(t, b.Forge, repo, mr).through(b.Forge, answers).start()
			first()
			second()
			if answers := ownComments(mr.Comments(), "leadline:answer"); len(answers) != 1 {
				t.Fatalf("one command has these answers: %+v", answers)
			}
			b.wantState(mr, vcs.StateSuccess)
		})
	}
}

func TestAJobThatIsOvertakenLeavesTheNewerResult(t *testing.T) {
	t.Parallel()
	b := newBot(t, forgetest.Start(t, forgetest.GitHubToken))
	repo := b.NewRepo(fleet)
	mr := repo.Open(change{Files: brokenShop})
	reached, overtaken := make(chan struct{}), make(chan struct{})
	var once sync.Once
	older := newRunner(t, b.Forge, repo, mr).through(b.Forge, func(call *http.Request) {
		if strings.HasSuffix(call.URL.Path, "/issues/1/comments") && len(mr.Threads()) > 0 {
			once.Do(func() { close(reached) })
			<-overtaken
		}
	}).start()
	release := sync.OnceFunc(func() { close(overtaken) })
	defer release()
	select {
	case <-reached:
	case <-time.After(time.Minute):
		t.Fatal("the first job did not come to its summary")
	}
	mr.Push(soundShop)
	newRunner(t, b.Forge, repo, mr).run(report.Pass)
	release()
	older()
	wantText(t, b.summary(mr), "✅")
}
