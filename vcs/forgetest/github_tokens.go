package forgetest

import (
	"crypto/rand"
	"time"
)

// tokenTerms are the terms on which the App gets tokens.
type tokenTerms struct{ lag, life time.Duration }

// IssueTokens has GitHub refuse each later token of the App for lag, as it does until a token has spread, and let it
// expire after life. At first they are 0 and an hour.
func (f *Forge) IssueTokens(lag, life time.Duration) {
	f.t.Helper()
	g := offering[*fakeGitHub](f, "App", f.backend)
	defer g.lock()()
	g.terms = tokenTerms{lag, life}
}

func (g *fakeGitHub) issue(scope installationToken) answer {
	token, now := "ghs_"+rand.Text(), time.Now()
	scope.spreadAt, scope.expires = now.Add(g.terms.lag), now.Add(g.terms.life)
	g.tokens[token] = scope
	return created(object{"token": token, "expires_at": scope.expires.UTC().Format(time.RFC3339)})
}

func (g *fakeGitHub) tooNew(token string) bool { return time.Now().Before(g.tokens[token].spreadAt) }
