package doctor

import (
	"context"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// Token is what the doctor asks of the credentials.
type Token interface {
	TokenExpiry(ctx context.Context) (time.Time, error)
}

// Expiry has a check only for a token that expires.
func (d Doctor) Expiry(ctx context.Context) []Check {
	const subject = "token"
	expiry, err := d.Token.TokenExpiry(ctx)
	found := "it expires on " + expiry.UTC().Format(time.DateOnly)
	switch {
	case err != nil:
		return []Check{{Unknown, subject, "cannot read when it expires: " + err.Error(), "Look it up on the forge."}}
	case expiry.IsZero():
		return nil
	case time.Until(expiry) > vcs.ExpiryNotice:
		return []Check{{OK, subject, found, ""}}
	}
	return []Check{{Warning, subject, found + ", and from then on nothing is reviewed", Rotation(d.Name)}}
}

// Rotation says how to replace a forge's token.
func Rotation(forge string) string {
	if forge == vcs.GitLab {
		return "Under Access tokens, press Rotate, and put the new token in LEADLINE_GITLAB_TOKEN. " +
			"A project or group token that is made afresh is another account: then run `leadline setup gitlab` again."
	}
	return "Under Developer settings > Personal access tokens, press Regenerate token, " +
		"and put the new one in LEADLINE_GITHUB_TOKEN."
}
