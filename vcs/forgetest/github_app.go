package forgetest

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	appID          = 4242
	installationID = 1<<32 + 77
	personalToken  = "ghp_token-of-the-test"

	// These stand in place of a route's permission.
	asApp    = "the App's own JWT"
	asAnyone = "none"
)

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err) // only for a bad size
	}
	return key
})

func appKeyPEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())}))
}

// installationToken opens the repositories of these names, or all.
type installationToken struct {
	Repositories []string
	// Permissions narrows what git may do with it, unless it is nil.
	Permissions map[string]string

	installation      int64
	spreadAt, expires time.Time
}

// ExpireTokens revokes the tokens that the GitHub App was issued so far.
func (f *Forge) ExpireTokens() {
	if g, ok := f.backend.(*fakeGitHub); ok {
		defer g.lock()()
		clear(g.tokens)
	}
}

// Grant changes a permission of the GitHub App to "read", "write" or "".
func (f *Forge) Grant(permission, level string) {
	f.t.Helper()
	g := offering[*fakeGitHub](f, "App", f.backend)
	defer g.lock()()
	g.permissions[permission] = level
}

func (g *fakeGitHub) admit(c apiCall, permission string, write bool) *answer {
	c.header.Set("X-RateLimit-Remaining", cmp.Or(c.header.Get("X-RateLimit-Remaining"), "4999"))
	_, credential, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	switch {
	case permission == asAnyone, permission == asApp && validJWT(credential):
		return nil
	case permission == asApp, !g.opens(c.repo, credential):
		return new(refuse(http.StatusUnauthorized, "Bad credentials"))
	case !g.isApp && permission == "checks" && write:
		return new(refuse(http.StatusForbidden, "You must authenticate via a GitHub App."))
	case !g.may(permission, write):
		return new(refuse(http.StatusForbidden, "Resource not accessible by integration"))
	}
	return nil
}

func (g *fakeGitHub) opens(repo *fakeRepo, token string) bool {
	if !g.isApp {
		return token == personalToken
	}
	scope, issued := g.tokens[token]
	unrestricted := repo == nil || scope.Repositories == nil
	valid := issued && !g.tooNew(token) && time.Now().Before(scope.expires)
	return valid && (unrestricted || slices.Contains(scope.Repositories, repoName(repo.Repo)))
}

func (g *fakeGitHub) may(permission string, write bool) bool {
	level := g.permissions[permission]
	if write {
		return !g.readOnly && (!g.isApp || level == "write")
	}
	return !g.isApp || level == "write" || level == "read"
}

func (g *fakeGitHub) gitAccess(repo *fakeRepo, password string) (read, write bool) {
	asked := g.tokens[password].Permissions
	return g.opens(repo, password) && g.may("contents", false) && (asked == nil || asked["contents"] != ""),
		g.may("contents", true) && (asked == nil || asked["contents"] == "write")
}

func validJWT(token string) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return false
	}
	// Text that is not base64 fails the checks below.
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	var claims struct {
		Iss      json.Number
		Iat, Exp int64
	}
	now := time.Now().Unix()
	return rsa.VerifyPKCS1v15(&appKey().PublicKey, crypto.SHA256, digest[:], signature) == nil &&
		json.Unmarshal(payload, &claims) == nil &&
		claims.Iss.String() == formatID(appID) &&
		claims.Iat <= now && now < claims.Exp && claims.Exp <= now+600
}

func (g *fakeGitHub) getApp(apiCall) answer {
	return ok(object{
		"id": appID, "slug": bot, "html_url": g.url + "/apps/" + string(bot),
		"owner": g.appOwnerJSON(), "permissions": g.permissions, "events": g.events,
	})
}

func (g *fakeGitHub) createToken(c apiCall) answer {
	scope := decode[installationToken](c)
	for _, id := range installationIDs {
		if c.PathValue("id") == formatID(id) {
			scope.installation = id
			return g.issue(scope)
		}
	}
	return notFound
}

type manifest struct {
	URL         string
	RedirectURL string               `json:"redirect_url"`
	Hook        struct{ URL string } `json:"hook_attributes"`
	Permissions map[string]string    `json:"default_permissions"`
	Events      []string             `json:"default_events"`
}

// eventNeeds names the permission without which an App cannot have an event.
var eventNeeds = map[string]string{
	"check_run": "checks", "check_suite": "checks", "issue_comment": "issues", "merge_group": "merge_queues",
	"pull_request": "pull_requests", "pull_request_review_comment": "pull_requests", "push": "contents",
	"pull_request_review": "pull_requests",
}

func (m manifest) valid() bool {
	return m.URL != "" && m.Hook.URL != "" && m.RedirectURL != "" &&
		!slices.ContainsFunc(m.Events, func(event string) bool { return m.Permissions[eventNeeds[event]] == "" })
}

// registerApp is the page that a manifest is posted to, with its button pressed.
func (g *fakeGitHub) registerApp(w http.ResponseWriter, r *http.Request) {
	defer g.lock()()
	var m manifest
	if json.Unmarshal([]byte(r.PostFormValue("manifest")), &m) != nil || !m.valid() {
		http.Error(w, "Invalid GitHub App configuration", http.StatusUnprocessableEntity)
		return
	}
	code := rand.Text()
	g.manifests[code] = m
	query := url.Values{"code": {code}, "state": {r.URL.Query().Get("state")}}
	http.Redirect(w, r, m.RedirectURL+"?"+query.Encode(), http.StatusFound)
}

// convertManifest gives the App the manifest's permissions. A code works once.
func (g *fakeGitHub) convertManifest(c apiCall) answer {
	m, registered := g.manifests[c.PathValue("code")]
	if !registered {
		return notFound
	}
	delete(g.manifests, c.PathValue("code"))
	g.permissions, g.events = m.Permissions, m.Events
	app := g.getApp(c).body.(object)
	app["pem"], app["webhook_secret"] = appKeyPEM(), webhookSecret
	app["client_id"], app["client_secret"] = "Iv23-client-of-the-app", "client-secret-of-the-app"
	return created(app)
}
