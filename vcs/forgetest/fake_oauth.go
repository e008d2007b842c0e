package forgetest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// LoginCookie holds the login of the user who is signed in to a fake, in a browser.
const LoginCookie = "forge-login"

// ReaderTokenPrefix starts every token that a fake issues to a reader.
const ReaderTokenPrefix = "reader-token-"

// oauthServer is a fake's OAuth application, and what it has issued.
type oauthServer struct {
	clientID, clientSecret, redirectURL string
	codes                               map[string]oauthGrant
	holders                             map[string]User
}

type oauthGrant struct {
	user      User
	challenge string
}

// serveOAuth adds the two pages of signing in. scope is the one that the application may ask for.
func (f *fake) serveOAuth(authorizePath, tokenPath, scope string) {
	f.oauth.codes, f.oauth.holders = map[string]oauthGrant{}, map[string]User{}
	f.HandleFunc("GET "+authorizePath, func(w http.ResponseWriter, r *http.Request) { f.authorize(w, r, scope) })
	f.HandleFunc("POST "+tokenPath, f.exchangeCode)
}

// authorize is the page that asks for consent, with its button pressed.
func (f *fake) authorize(w http.ResponseWriter, r *http.Request, scope string) {
	defer f.lock()()
	query := r.URL.Query()
	login, err := r.Cookie(LoginCookie)
	switch {
	case query.Get("client_id") != f.oauth.clientID, query.Get("redirect_uri") != f.oauth.redirectURL,
		query.Get("response_type") != "code", query.Get("scope") != scope, query.Get("code_challenge_method") != "S256":
		http.Error(w, "The authorization request is invalid", http.StatusBadRequest)
	case err != nil:
		http.Error(w, "Sign in to the forge", http.StatusUnauthorized)
	default:
		code := rand.Text()
		f.oauth.codes[code] = oauthGrant{User(login.Value), query.Get("code_challenge")}
		back := url.Values{"code": {code}, "state": {query.Get("state")}}
		http.Redirect(w, r, f.oauth.redirectURL+"?"+back.Encode(), http.StatusFound)
	}
}

// exchangeCode takes a code once. GitHub answers with a form, and refuses with status 200.
func (f *fake) exchangeCode(w http.ResponseWriter, r *http.Request) {
	defer f.lock()()
	grant, issued := f.oauth.codes[r.PostFormValue("code")]
	delete(f.oauth.codes, r.PostFormValue("code"))
	digest := sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
	var form url.Values
	var result answer
	switch {
	case r.PostFormValue("client_id") != f.oauth.clientID, r.PostFormValue("client_secret") != f.oauth.clientSecret:
		form = url.Values{"error": {"incorrect_client_credentials"}}
		result = answer{http.StatusUnauthorized, object{"error": "invalid_client"}}
	case !issued, grant.challenge != base64.RawURLEncoding.EncodeToString(digest[:]),
		r.PostFormValue("redirect_uri") != f.oauth.redirectURL:
		form = url.Values{"error": {"bad_verification_code"}}
		result = answer{http.StatusBadRequest, object{"error": "invalid_grant"}}
	default:
		token := f.issueReaderToken(grant.user)
		form = url.Values{"access_token": {token}, "token_type": {"bearer"}}
		result = ok(object{"access_token": token, "token_type": "Bearer", "expires_in": 7200})
	}
	if _, isGitHub := f.dialect.(*fakeGitHub); isGitHub {
		w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
		_, _ = w.Write([]byte(form.Encode())) // the client may have gone
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(result.status)
	_ = json.NewEncoder(w).Encode(result.body) // the client may have gone
}

func (f *fake) issueReaderToken(user User) string {
	token := ReaderTokenPrefix + rand.Text()
	f.oauth.holders[token] = user
	return token
}

func (f *fake) readerToken(user User) string {
	defer f.lock()()
	return f.issueReaderToken(user)
}

func (f *fake) registerOAuthClient(redirectURL string) (id, secret string) {
	defer f.lock()()
	f.oauth.clientID, f.oauth.clientSecret, f.oauth.redirectURL = rand.Text(), rand.Text(), redirectURL
	return f.oauth.clientID, f.oauth.clientSecret
}

// caller returns the reader who made a call, or "" for one without a token. It reports false for any other token.
func (f *fake) caller(c apiCall) (User, bool) {
	token := strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
	user, issued := f.oauth.holders[token]
	return user, issued || (token == "" && c.Header.Get("Private-Token") == "")
}
