package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"

	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

const (
	publicURL   = "https://bot.example.test/leadline"
	readerToken = "the-readers-token"
)

var repo = review.Repository{Forge: vcs.Gitea, Repo: vcs.Repo{ID: 1, Path: "acme/fleet"}}

// stubForge shows the code to the tokens in readers, and gives a token for the code "good".
type stubForge struct {
	secret  string
	readers map[string]bool
	outage  error
	asked   int
}

func (f *stubForge) OAuth() oauth2.Config {
	return oauth2.Config{ClientID: "id", ClientSecret: f.secret, Endpoint: oauth2.Endpoint{
		AuthURL: "https://forge.example.test/authorize", TokenURL: "https://forge.example.test/token",
		AuthStyle: oauth2.AuthStyleInParams,
	}}
}

func (f *stubForge) ShowsCode(_ context.Context, _ vcs.Repo, token string) (bool, error) {
	f.asked++
	return f.readers[token], f.outage
}

func (f *stubForge) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if r.PostFormValue("code") != "good" {
		http.Error(w, "cannot use "+r.PostForm.Encode(), http.StatusBadRequest)
		return w.Result(), nil
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, readerToken)
	return w.Result(), nil
}

// replica is a new guard, which shares only its settings with the others.
func (f *stubForge) replica() *Guard {
	return &Guard{
		PublicURL: publicURL, Forges: map[string]Forge{vcs.Gitea: f, vcs.GitLab: f},
		Client: &http.Client{Transport: f}, Recheck: DefaultRecheck, Logger: slog.New(slog.DiscardHandler),
	}
}

func request(query string, cookies ...*http.Cookie) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "https://elsewhere.example.test/?"+query, nil)
	for _, cookie := range cookies {
		r.AddCookie(cookie)
	}
	return r
}

func wantDecision(t *testing.T, g *Guard, want Decision, cookies ...*http.Cookie) *http.Response {
	t.Helper()
	w := httptest.NewRecorder()
	if got := g.Admit(w, request("", cookies...), repo, "REPORT"); got != want {
		t.Fatalf("the decision is %d, want %d", got, want)
	}
	return w.Result()
}

func startSignIn(t *testing.T, g *Guard) (state string, attempt *http.Cookie) {
	t.Helper()
	sent := wantDecision(t, g, Redirected)
	location, err := url.Parse(sent.Header.Get("Location"))
	if err != nil || strings.Contains(location.String(), "REPORT") || strings.Contains(location.String(), "fleet") {
		t.Fatalf("the reader is sent to %s: %v", location, err)
	}
	return "state=" + location.Query().Get("state"), sent.Cookies()[0]
}

func TestASessionHoldsOnEveryReplicaUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &stubForge{secret: "secret", readers: map[string]bool{readerToken: true}}
		state, attempt := startSignIn(t, f.replica())
		w := httptest.NewRecorder()
		back := request(state+"&code=good&next=https://elsewhere.example.test", attempt)
		if err := f.replica().FinishSignIn(w, back, vcs.Gitea); err != nil {
			t.Fatal(err)
		}
		if to := w.Header().Get("Location"); to != publicURL+"/reviews/REPORT" {
			t.Errorf("the reader is sent on to %s", to)
		}
		session := w.Result().Cookies()[1]
		if !session.Secure || !session.HttpOnly || session.Path != "/leadline/reviews/" {
			t.Errorf("the cookie is %s", session)
		}

		g := f.replica()
		wantDecision(t, g, Admitted, session)
		asked := f.asked
		if wantDecision(t, g, Admitted, session); f.asked != asked {
			t.Error("the forge is asked on every visit")
		}
		for _, value := range []string{readerToken, attempt.Value, session.Value[1:], ""} {
			wantDecision(t, g, Redirected, &http.Cookie{Name: session.Name, Value: value})
		}
		wantDecision(t, (&stubForge{secret: "replaced"}).replica(), Redirected, session)

		f.outage = errors.New("down")
		time.Sleep(DefaultRecheck)
		wantDecision(t, g, Undecided, session)
		f.outage, f.readers = nil, nil
		time.Sleep(failureAge)
		if ended := wantDecision(t, g, Denied, session).Cookies(); len(ended) != 1 || ended[0].MaxAge >= 0 {
			t.Errorf("the session goes on: %v", ended)
		}
		time.Sleep(time.Hour)
		wantDecision(t, g, Redirected, session)
	})
}

func TestOnlyTheBrowserThatStartedASignInFinishesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := (&stubForge{secret: "the-clients-secret"}).replica()
		state, attempt := startSignIn(t, g)
		otherState, otherAttempt := startSignIn(t, g)
		refused := func(what, forge string, r *http.Request) {
			w := httptest.NewRecorder()
			err := g.FinishSignIn(w, r, forge)
			if err == nil || w.Header().Get("Location") != "" || strings.Contains(err.Error(), "the-clients-secret") {
				t.Errorf("%s: %v", what, err)
			}
		}
		refused("no cookie", vcs.Gitea, request(state+"&code=good"))
		refused("another's state", vcs.Gitea, request(otherState+"&code=good", attempt))
		refused("a renamed cookie", vcs.Gitea,
			request(otherState+"&code=good", &http.Cookie{Name: otherAttempt.Name, Value: attempt.Value}))
		refused("another forge", vcs.GitLab, request(state+"&code=good", attempt))
		refused("no such forge", "other", request(state+"&code=good", attempt))
		refused("no consent", vcs.Gitea, request(state+"&error=access_denied", attempt))
		refused("a bad code", vcs.Gitea, request(state+"&code=bad", attempt))
		time.Sleep(attemptAge)
		refused("too late", vcs.Gitea, request(state+"&code=good", attempt))
	})
}

func TestAnOutageKeepsTheLinkButNotThePage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &stubForge{readers: map[string]bool{"": true}}
		g := f.replica()
		step := func(page Decision, linked bool) {
			t.Helper()
			time.Sleep(DefaultRecheck)
			wantDecision(t, g, page)
			if link := g.Link(t.Context(), repo, "REPORT"); (link != "") != linked {
				t.Fatalf("the link is %q", link)
			}
		}
		step(Admitted, true)
		f.outage = errors.New("down")
		step(Undecided, true)
		f.outage, f.readers = nil, nil
		step(Hidden, false)
		f.outage = errors.New("down")
		step(Undecided, false)
	})
}
