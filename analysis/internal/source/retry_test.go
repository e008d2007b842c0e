package source

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func TestHowLongARateLimitIsWaitedFor(t *testing.T) {
	const giveUp = -1
	inHalfAMinute := time.Now().Add(30 * time.Second).UTC().Format(http.TimeFormat)
	for _, test := range []struct {
		attempt     int
		retryAfter  string
		least, most time.Duration
	}{
		{0, "45", 45 * time.Second, 45 * time.Second},
		{3, inHalfAMinute, 20 * time.Second, 30 * time.Second},
		{0, "", 400 * time.Millisecond, 600 * time.Millisecond},
		{5, "soon", 14 * time.Second, 18 * time.Second},
		{6, "1", giveUp, giveUp},
		{0, "3600", giveUp, giveUp},
		{0, "99999999999999999999", giveUp, giveUp},
	} {
		response := &http.Response{
			StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {test.retryAfter}},
		}
		wait, err := retryPolicy{time.Now().Add(time.Minute)}.Retry(test.attempt, response, nil)
		if err != nil || wait < test.least || wait > test.most {
			t.Errorf("%+v: waits %s (%v)", test, wait, err)
		}
	}
}

func TestGitWaitsOutARateLimit(t *testing.T) {
	t.Parallel()
	origin, address := serveGit(t)
	origin.commit("waited")
	s := newSite(t)
	var calls atomic.Int32
	s.handle("/busy/info/refs", func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) <= retries+1 {
			w.WriteHeader(http.StatusTooManyRequests)
		} else {
			http.Redirect(w, r, address+"/info/refs?service=git-upload-pack", http.StatusFound)
		}
	})
	wantFile(t, fetcher(t, Options{}), unit.Source{Kind: unit.Git, URL: s.URL + "/busy"}, stateFile, "waited")
}

func TestARateLimitIsWaitedOutIfThereIsTime(t *testing.T) {
	t.Parallel()
	s, f := newSite(t), fetcher(t, Options{})
	var calls atomic.Int32
	s.handle("/brief", func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) <= 3 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		} else {
			_, _ = fmt.Fprint(w, "kind: Namespace")
		}
	})
	wantFile(t, f, fileAt(s.URL+"/brief"), unit.DownloadName, "kind: Namespace")

	const manifest = "/v2/shop/manifests/1.0.0"
	s.handle(manifest, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "21600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	chart := s.registry()
	chart.Ref = "1.0.0"
	wantStop(t, f, chart, errored, "429 Too Many Requests")
	if asked := s.count(manifest); asked != 1 {
		t.Errorf("a server that wants six hours is asked %d times", asked)
	}
}
