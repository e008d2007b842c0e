package access

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/leadline-bot/leadline/config"
)

const (
	// attemptAge is how long a reader may take at the forge.
	attemptAge = 15 * time.Minute
	// longestSession holds where the forge's token lasts longer. Signing in again takes no click.
	longestSession = 8 * time.Hour
)

// ErrNotStarted is a return from the forge to a browser that we did not send there, or sent too long ago.
var ErrNotStarted = errors.New("this browser started no such sign-in")

// signIn is the way in through one forge.
type signIn struct {
	forge   string
	oauth   oauth2.Config
	cookies sealedCookies
}

// signIn reports false if nobody can sign in through that forge.
func (g *Guard) signIn(forge string) (signIn, bool) {
	if g.Forges[forge] == nil || g.PublicURL == "" {
		return signIn{}, false
	}
	oauth := g.Forges[forge].OAuth()
	oauth.RedirectURL = config.SignInURL(g.PublicURL, forge)
	cookies, err := newSealedCookies(g.PublicURL, oauth.ClientSecret)
	return signIn{forge, oauth, cookies}, err == nil && oauth.ClientID != "" && oauth.ClientSecret != ""
}

func (s signIn) sessionCookie() string { return "leadline-" + s.forge }

// attemptCookie has a name for each attempt, so that two tabs do not spoil each other's.
func (s signIn) attemptCookie(state string) string { return "leadline-" + s.forge + "-" + state }

// readerToken returns "" for a reader who has not signed in.
func (s signIn) readerToken(r *http.Request) string { return s.cookies.get(r, s.sessionCookie()) }

func (s signIn) endSession(w http.ResponseWriter) { s.cookies.remove(w, s.sessionCookie()) }

// start sends the reader to the forge. Which report they want stays in the cookie, so the way back is not theirs, or
// anyone's, to choose.
func (s signIn) start(w http.ResponseWriter, r *http.Request, report string) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	s.cookies.set(w, s.attemptCookie(state), verifier+" "+report, attemptAge)
	http.Redirect(w, r, s.oauth.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), http.StatusFound)
}

// FinishSignIn takes a reader back from the forge, and sends them on to their report. After an error, the caller
// writes the response.
func (g *Guard) FinishSignIn(w http.ResponseWriter, r *http.Request, forge string) error {
	s, canSignIn := g.signIn(forge)
	if !canSignIn {
		return ErrNotStarted
	}
	query := r.URL.Query()
	attempt := s.attemptCookie(query.Get("state"))
	verifier, report, started := strings.Cut(s.cookies.get(r, attempt), " ")
	if !started {
		return ErrNotStarted
	}
	s.cookies.remove(w, attempt)
	if query.Get("code") == "" {
		return fmt.Errorf("the forge sent the reader back with the error %.40q", query.Get("error"))
	}
	token, err := Exchange(r.Context(), g.Client, s.oauth, query.Get("code"), verifier)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("the forge gave no token: %d %.40q", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return err
	}
	age := longestSession
	if !token.Expiry.IsZero() {
		// The session ends first, so that the reader is sent to sign in again and not turned away.
		age = min(age, time.Until(token.Expiry)/10*9)
	}
	if age < 10*time.Second {
		return errors.New("the forge's tokens expire too soon to be of use")
	}
	s.cookies.set(w, s.sessionCookie(), token.AccessToken, age)
	http.Redirect(w, r, g.PublicURL+ReportsPath+report, http.StatusFound)
	return nil
}

// Exchange trades the code that a reader brings back for their token. An *oauth2.RetrieveError quotes the forge's whole
// answer, which may quote the client's secret.
func Exchange(
	ctx context.Context, through *http.Client, oauth oauth2.Config, code, verifier string,
) (*oauth2.Token, error) {
	client := *through
	client.Timeout = forgeTimeout
	// A redirect could take the client's secret elsewhere.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return oauth.Exchange(context.WithValue(ctx, oauth2.HTTPClient, &client), code, oauth2.VerifierOption(verifier))
}
