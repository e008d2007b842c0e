package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/config/memo"
	"github.com/leadline-bot/leadline/vcs"
)

// Loan is a private base that a review read, and the author whose rights allowed that, unless the operator did.
// It is stored as JSON, so a field keeps its name.
type Loan struct {
	Base   string
	Author vcs.User
}

// Audience asks a forge which repository has a name, and who can read it.
type Audience interface {
	Repo(ctx context.Context, path string) (vcs.Repo, error)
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
	notReadable analysis.BaseRefusal = "Let leadline's account or App read it at that address, " +
		"and comment `/leadline review`."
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
func (l *lender) Lend(ctx context.Context, path string) (analysis.LentBase, error) {
	if l.isGranted(path) {
		return l.lendGranted(ctx, path)
	}
	authors := l.authorsFor(path)
	if len(authors) == 0 && l.change.Request.Fork {
		return analysis.LentBase{}, fromFork
	}
	repository := l.change.Repository
	private, err := l.private.Get(ctx, struct{}{}, func() (bool, error) {
		return l.service.Forges[repository.Forge].Audience.IsPrivate(ctx, repository.Repo)
	})
	if err != nil {
		return analysis.LentBase{}, l.fail(err)
	}
	if !private {
		return analysis.LentBase{}, notPrivate
	}
	if !l.inReach(path) {
		return analysis.LentBase{}, notServed
	}
	base, err := l.open(ctx, path, authors)
	if _, transient := vcs.Retryable(err); transient {
		return analysis.LentBase{}, l.fail(err)
	}
	if err != nil {
		// The report says the same whatever the cause, so that it does not tell which repositories exist.
		l.change.Log.Info("a private base was refused", "base", path, "reason", err)
		return analysis.LentBase{}, l.whatToGrant()
	}
	return base, nil
}

// isGranted reports whether the operator lets all who read the repository under review see another.
func (l *lender) isGranted(path string) bool {
	own := l.change.Repository
	address := l.service.Forges[own.Forge].Site.JoinPath(path).String()
	return l.service.Settings.Sources.Grants(l.service.Name(own), address)
}

// lendGranted opens a repository by the bot's own rights, whoever the author is.
func (l *lender) lendGranted(ctx context.Context, path string) (analysis.LentBase, error) {
	var lent analysis.LentBase
	base, err := l.service.Forges[l.change.Repository.Forge].Audience.Repo(ctx, path)
	switch {
	case err != nil:
	case !l.isGranted(base.Path):
		err = fmt.Errorf("it has moved to %s, which is not granted", base.Path)
	default:
		lent, err = l.lend(ctx, base, Loan{Base: path})
	}
	if _, transient := vcs.Retryable(err); transient {
		return analysis.LentBase{}, l.fail(err)
	}
	if err != nil {
		l.change.Log.Info("a granted repository cannot be read", "repository", path, "reason", err)
		return analysis.LentBase{}, notReadable
	}
	return lent, nil
}

// lend notes a loan, and returns the way into its repository.
func (l *lender) lend(ctx context.Context, base vcs.Repo, loan Loan) (analysis.LentBase, error) {
	l.mu.Lock()
	l.loans = append(l.loans, loan)
	l.mu.Unlock()
	access, err := l.service.Forges[l.change.Repository.Forge].Clones.CloneAccess(ctx, base)
	login := config.Credential{URL: access.URL, Username: access.Username, Password: access.Password}
	return analysis.LentBase{ID: base.ID, Login: login}, err
}

// authorsFor lists those by whose rights a base may be read.
func (l *lender) authorsFor(path string) (authors []vcs.User) {
	if request := l.change.Request; !request.Fork && request.Author.ID != 0 {
		authors = append(authors, request.Author)
	}
	for _, loan := range l.change.Loans {
		if strings.EqualFold(loan.Base, path) && loan.Author.ID != 0 && !slices.Contains(authors, loan.Author) {
			authors = append(authors, loan.Author)
		}
	}
	return authors
}

// inReach reports whether a repository is served, or in the same account as the one under review.
func (l *lender) inReach(path string) bool {
	own := l.change.Repository
	account, _, _ := strings.Cut(path, "/")
	ownAccount, _, _ := strings.Cut(own.Path, "/")
	return strings.EqualFold(account, ownAccount) ||
		l.service.Serves(Repository{Forge: own.Forge, Repo: vcs.Repo{Path: path}})
}

// open returns the way into a base if one of the authors reads it now.
func (l *lender) open(ctx context.Context, path string, authors []vcs.User) (analysis.LentBase, error) {
	forge := l.service.Forges[l.change.Repository.Forge]
	base, err := forge.Audience.Repo(ctx, path)
	if err != nil {
		return analysis.LentBase{}, err
	}
	if !l.inReach(base.Path) {
		return analysis.LentBase{}, fmt.Errorf("it has moved to %s, which is not served", base.Path)
	}
	for _, author := range authors {
		reads, err := forge.Audience.ReadsCode(ctx, base, author)
		if err != nil {
			return analysis.LentBase{}, err
		}
		if reads {
			return l.lend(ctx, base, Loan{Base: path, Author: author})
		}
	}
	return analysis.LentBase{}, errors.New("the author does not read it")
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
	return analysis.BaseRefusal("Let this request's author read it as a member, " + grant +
		", and comment `/leadline review`." + orCredential)
}
