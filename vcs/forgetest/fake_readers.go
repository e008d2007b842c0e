package forgetest

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

// audience is who can read a fake repository.
type audience struct {
	// visibility is empty for Public.
	visibility  Visibility
	withoutCode []User
}

// showsCodeTo takes "" for someone who is not signed in.
func (a audience) showsCodeTo(user User) bool {
	switch cmp.Or(a.visibility, Public) {
	case Public:
		return true
	case Internal:
		return user != ""
	}
	return user != "" && user != Outsider && !slices.Contains(a.withoutCode, user)
}

func (f *fake) setVisibility(repo vcs.Repo, v Visibility) {
	defer f.lock()()
	f.find(formatID(repo.ID)).audience.visibility = v
}

func (f *fake) takeCodeFrom(repo vcs.Repo, user User) {
	defer f.lock()()
	a := &f.find(formatID(repo.ID)).audience
	a.withoutCode = append(a.withoutCode, user)
}

func (f *fake) giveNameAway(repo vcs.Repo) {
	defer f.lock()()
	f.find(repo.Path).Path += "-renamed"
	f.addRepo(repo.Path + "-new").Path = repo.Path
}

// RequireSignIn puts the GitHub fake into private mode, in which it answers nobody without a token.
func (f *Forge) RequireSignIn() {
	f.t.Helper()
	g := offering[*fakeGitHub](f, "private mode", f.backend)
	defer g.lock()()
	g.privateMode = true
}

func admitAnyone(apiCall) *answer { return nil }

// serveReaders adds what readers call. GitHub's description leaves out the repository by id, to which its own
// redirects and links to next pages lead.
func (g *fakeGitHub) serveReaders() {
	g.serveOAuth("/login/oauth/authorize", "/login/oauth/access_token", "")
	g.Handle("GET /api/v3/repositories/{project}", g.api(admitAnyone, g.getRepoAsCaller))
	g.Handle("GET /api/v3/user", g.api(admitAnyone, func(c apiCall) answer {
		if user, _ := g.caller(c); user != "" {
			return ok(g.userJSON(user))
		}
		if !g.isApp && g.admit(c, "metadata", false) == nil {
			return g.getBot(c)
		}
		return refuse(http.StatusUnauthorized, "Requires authentication")
	}))
}

func (g *fakeGitHub) getRepoAsCaller(c apiCall) answer {
	user, isReader := g.caller(c)
	if !isReader {
		if refusal := g.admit(c, "metadata", false); refusal != nil {
			return *refusal
		}
		return g.getRepo(c)
	}
	if user == "" && g.privateMode {
		return refuse(http.StatusUnauthorized, "Must authenticate to access this API.")
	}
	if !g.isApp {
		user = "" // an OAuth app's token without a scope sees only what is public
	}
	if !c.repo.audience.showsCodeTo(user) {
		return notFound
	}
	return ok(g.repoJSON(c.repo))
}

func (g *fakeGitLab) serveReaders() {
	g.serveOAuth("/oauth/authorize", "/oauth/token", "read_api")
	g.Handle("GET /api/v4/projects/{project}/repository/branches", g.api(admitAnyone, func(c apiCall) answer {
		user, isReader := g.caller(c)
		switch a := c.repo.audience; {
		case !isReader:
			return refuse(http.StatusUnauthorized, "401 Unauthorized")
		case a.showsCodeTo(user):
			return ok([]object{{"name": mainBranch}})
		case a.visibility == MembersOnly, slices.Contains(a.withoutCode, user):
			return refuse(http.StatusForbidden, "403 Forbidden")
		}
		return notFound
	}))
}
