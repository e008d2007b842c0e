package forgetest

import (
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// Visibility says who can read a repository's code.
type Visibility string

// The visibilities. A new repository is public.
const (
	Public Visibility = "public"
	// Internal opens it to everyone who is signed in. On Gitea it moves to a limited organisation for that.
	Internal Visibility = "internal"
	Private  Visibility = "private"
	// MembersOnly is a public GitLab project that keeps its repository for members. Elsewhere it is Private.
	MembersOnly Visibility = "members only"
)

// readerBackend is the part of a backend that decides who reads.
type readerBackend interface {
	setVisibility(vcs.Repo, Visibility)
	takeCodeFrom(vcs.Repo, User)
	giveNameAway(vcs.Repo)
	readerToken(User) string
	registerOAuthClient(redirectURL string) (id, secret string)
}

func (f *Forge) readers() readerBackend { return offering[readerBackend](f, "readers", f.backend) }

// SetVisibility changes who can read the repository.
func (r *Repo) SetVisibility(v Visibility) { r.forge.readers().setVisibility(r.Repo, v) }

// TakeCodeFrom leaves a member the least role that the forge has, which does not read a private repository's code:
// a Guest on GitLab, a team with only issues on Gitea, and none on GitHub.
func (r *Repo) TakeCodeFrom(user User) { r.forge.readers().takeCodeFrom(r.Repo, user) }

// GiveNameAway renames the repository, and makes a public one under its former name. r keeps that name.
func (r *Repo) GiveNameAway() { r.forge.readers().giveNameAway(r.Repo) }

// ReaderToken returns a token like the one that a user's signing in gives.
func (f *Forge) ReaderToken(user User) string { return f.readers().readerToken(user) }

// ConfigureSignIn registers an OAuth application for the server at settings.PublicURL, and sets its id and secret.
func (f *Forge) ConfigureSignIn(settings *config.Server) {
	id, secret := f.readers().registerOAuthClient(settings.PublicURL + "/reviews/sign-in/" + f.Name)
	switch f.Name {
	case vcs.GitHub:
		settings.GitHub.ClientID, settings.GitHub.ClientSecret = id, secret
	case vcs.GitLab:
		settings.GitLab.ClientID, settings.GitLab.ClientSecret = id, secret
	case vcs.Gitea:
		settings.Gitea.ClientID, settings.Gitea.ClientSecret = id, secret
	}
}
