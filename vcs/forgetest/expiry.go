package forgetest

import "time"

// ExpireToken sets when the bot's token says that it expires. Only the fakes have it.
func (f *Forge) ExpireToken(at time.Time) {
	f.t.Helper()
	fake := offering[interface{ core() *fake }](f, "expiring token", f.backend).core()
	defer fake.lock()()
	fake.tokenExpiry = at.UTC()
}

// expiryText is null for a token that does not expire.
func (f *fake) expiryText(layout string) *string {
	if f.tokenExpiry.IsZero() {
		return nil
	}
	return new(f.tokenExpiry.Format(layout))
}

func (g *fakeGitHub) getBot(c apiCall) answer {
	if expiry := g.expiryText("2006-01-02 15:04:05 MST"); expiry != nil {
		c.header.Set("GitHub-Authentication-Token-Expiration", *expiry)
	}
	return ok(g.userJSON(bot))
}
