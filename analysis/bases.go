package analysis

import (
	"context"
	"errors"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/source"
	"github.com/leadline-bot/leadline/config"
)

// BaseLender lets a review read private repositories on its own forge.
type BaseLender interface {
	// Lend opens the repository "owner/name", or fails with a BaseRefusal.
	// The text of any other error stays out of the report.
	Lend(ctx context.Context, path string) (LentBase, error)
}

// LentBase is the way into a private repository.
type LentBase struct {
	// ID is the forge's. It keeps what is cached of the repository from another that later takes its name.
	ID int64
	// Login goes to git, for its URL alone.
	Login config.Credential
}

// BaseRefusal is the step that would let a review read a private repository, as a sentence for the report.
type BaseRefusal string

func (r BaseRefusal) Error() string { return string(r) }

func (o Options) forge() source.Forge {
	forge := source.Forge{Site: o.Forge}
	if o.Bases != nil {
		forge.Lend = func(ctx context.Context, path string) (source.Loan, error) {
			// An author's rights are not enough for these, however the change names one: a submodule can too.
			for _, deployer := range o.deployersAt(path) {
				if !o.Sources.Grants(o.Repository, deployer.URL) {
					return source.Loan{Refusal: o.howToGrant(deployer)}, nil
				}
			}
			base, err := o.Bases.Lend(ctx, path)
			if refusal, refused := errors.AsType[BaseRefusal](err); refused {
				return source.Loan{Refusal: unit.Remedy(refusal)}, nil
			}
			return source.Loan{ID: base.ID, Login: base.Login}, err
		}
	}
	return forge
}
