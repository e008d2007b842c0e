package review

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/memo"
	"github.com/leadline-bot/leadline/vcs"
)

// Loan is a private base that a review read, and the author whose rights allowed that. It is stored as JSON, so a
// field keeps its name.
type Loan struct {
	Base   string
	Author vcs.User
}

// Audience asks a forge who can read a repository.
type Audience interface {
	IsPrivate(ctx context.Context, repo vcs.Repo) (bool, error)
	ReadsCode(ctx context.Context, repo vcs.Repo, user vcs.User) (bool, error)
}

const (
	orCredential = " Or give leadline a credential for it, under `sources` in the operator's settings."

	fromFork analysis.BaseRefusal = "Make the change on a branch of this repository, " +
		"since a fork is given no private base." + orCredential
	notPrivate analysis.BaseRefusal = "Make this repository private, " +
		"since a review shows what its bases hold." + orCredential
	notServed analysis.BaseRefusal = "Add it to `repositories` in the operator's settings, " +
		"since it is in another account." + orCredential
)

// lender decides which private bases on the forge the review of one change may read.
type lender struct {
	service *Service
	change  Change
	private memo.Map[struct{}, bool]

	mu    sync.Mutex
	loans []Loan
	// outage is the first question that the forge left open.
	outage error
}

// Lend implements analysis.BaseLender.
func (l *lender) Lend(ctx context.Context, path string) (config.Credential, error) {
	authors := l.authorsFor(path)
	if len(authors) == 0 && l.change.Request.Fork {
		return config.Credential{}, fromFork
	}
	repository := l.change.Repository
	private, err := l.private.Get(ctx, struct{}{}, func() (bool, error) {
		return l.service.Forges[repository.Forge].Audience.IsPrivate(ctx, repository.Repo)
	})
	if err != nil {
		return config.Credential{}, l.fail(err)
	}
	if !private {
		return config.Credential{}, notPrivate
	}
	base := Repository{Forge: repository.Forge, Repo: vcs.Repo{Path: path}}
	if !strings.EqualFold(account(base), account(repository)) && !l.service.Serves(base) {
		return config.Credential{}, notServed
	}
	access, err := l.open(ctx, base, authors)
	if _, transient := vcs.Retryable(err); transient {
		return config.Credential{}, l.fail(err)
	}
	if access.URL == "" {
		// The report says the same whatever the cause, so that it does not tell which repositories exist.
		l.change.Log.Info("a private base was refused", "base", path, "error", err)
		return config.Credential{}, l.whatToGrant()
	}
	return config.Credential{URL: access.URL, Username: access.Username, Password: access.Password}, nil
}

// authorsFor lists those by whose rights a base may be read.
func (l *lender) authorsFor(path string) (authors []vcs.User) {
	if request := l.change.Request; !request.Fork && request.Author.ID != 0 {
		authors = append(authors, request.Author)
	}
	for _, loan := range l.change.Loans {
		if strings.EqualFold(loan.Base, path) && !slices.Contains(authors, loan.Author) {
			authors = append(authors, loan.Author)
		}
	}
	return authors
}

// open returns the way into a base if one of the authors reads it now, and otherwise the zero value.
func (l *lender) open(ctx context.Context, base Repository, authors []vcs.User) (vcs.CloneAccess, error) {
	forge := l.service.Forges[base.Forge]
	for _, author := range authors {
		reads, err := forge.Audience.ReadsCode(ctx, base.Repo, author)
		if err != nil {
			return vcs.CloneAccess{}, err
		}
		if reads {
			l.mu.Lock()
			l.loans = append(l.loans, Loan{Base: base.Path, Author: author})
			l.mu.Unlock()
			return forge.Clones.CloneAccess(ctx, base.Repo)
		}
	}
	return vcs.CloneAccess{}, nil
}

func account(r Repository) string {
	owner, _, _ := strings.Cut(r.Path, "/")
	return owner
}

func (l *lender) fail(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outage = cmp.Or(l.outage, err)
	return err
}

func (l *lender) whatToGrant() analysis.BaseRefusal {
	grant := "give leadline's account read access to it"
	switch forge := l.change.Repository.Forge; {
	case forge == vcs.GitLab:
		grant = "make leadline's account a Reporter there"
	case forge == vcs.GitHub && l.service.Settings.GitHub.AppID != 0:
		grant = "install leadline's App on it"
	case forge == vcs.GitHub:
		grant = "give leadline's account write access to it, without which GitHub does not say who reads it"
	}
	return analysis.BaseRefusal("Let this request's author read it, " + grant +
		", and comment `/leadline review`." + orCredential)
}
