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
	// Lend returns the address of the repository "owner/name" and a login for it, or fails with a BaseRefusal. The
	// login goes to git, for that address alone. The text of any other error stays out of the report.
	Lend(ctx context.Context, path string) (config.Credential, error)
}

// BaseRefusal is the step that would let a review read a private repository, as a sentence for the report.
type BaseRefusal string

func (r BaseRefusal) Error() string { return string(r) }

func (o Options) forge() source.Forge {
	forge := source.Forge{Site: o.Forge}
	if o.Bases != nil {
		forge.Lend = func(ctx context.Context, path string) (config.Credential, unit.Remedy, error) {
			login, err := o.Bases.Lend(ctx, path)
			if refusal, refused := errors.AsType[BaseRefusal](err); refused {
				return config.Credential{}, unit.Remedy(refusal), nil
			}
			return login, "", err
		}
	}
	return forge
}
