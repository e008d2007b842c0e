package command

import (
	"cmp"
	"context"
	"fmt"

	"github.com/leadline-bot/leadline/analysis/report/markdown"
	"github.com/leadline-bot/leadline/vcs"
)

// RoleReader asks the forge for a user's rights.
type RoleReader interface {
	Role(ctx context.Context, repo vcs.Repo, user vcs.User) (vcs.Role, error)
}

// role says who may give a command.
type role struct {
	// name is how the help puts it.
	name string
	// check returns a refusal if the commenter may not.
	check func(context.Context, invocation) error
}

var (
	anyone          = role{"anyone", func(context.Context, invocation) error { return nil }}
	authorOrWriters = role{"the author, or write access", mayReview}
	writers         = role{"write access", mayWrite}
	acceptors       = role{"write access", mayAccept}
	maintainers     = role{"maintainers", mayMaintain}
)

func fixers(allowFix bool) role {
	if allowFix {
		return role{"write access", mayFix}
	}
	return role{"switched off on this server", mayFix}
}

func mayWrite(ctx context.Context, c invocation) error { return c.require(ctx, vcs.RoleWrite) }

func mayMaintain(ctx context.Context, c invocation) error { return c.require(ctx, vcs.RoleMaintain) }

func mayReview(ctx context.Context, c invocation) error {
	if c.byAuthor() {
		return c.require(ctx, vcs.RoleNone)
	}
	return mayWrite(ctx, c)
}

// mayAccept goes by the configuration that the last review used.
func mayAccept(ctx context.Context, c invocation) error {
	if c.standing.Result == nil {
		return errNoReview
	}
	policy, least := c.standing.Result.Accept, vcs.RoleWrite
	if policy.RequireMaintainer {
		least = vcs.RoleMaintain
	}
	err := c.require(ctx, least)
	if err == nil && policy.RequireNonAuthor && c.byAuthor() {
		return refusal("Nothing was changed: in this repository someone other than the author has to accept a finding.")
	}
	return err
}

func mayFix(ctx context.Context, c invocation) error {
	const locally = "`leadline review --fix` writes the fixes into a checkout."
	switch {
	case !c.AllowFix:
		return refusal("This server makes no commits; " +
			"its operator can allow that with `LEADLINE_ALLOW_FIX`. " + locally)
	case c.State.Request.Fork:
		return refusal("leadline never commits to a fork. " + locally)
	}
	return mayWrite(ctx, c)
}

// require refuses unless the request is open and the forge says that the commenter has at least that role.
func (c invocation) require(ctx context.Context, least vcs.Role) error {
	if !c.State.Request.Open {
		return refusal("This request is closed.")
	}
	if least == vcs.RoleNone {
		return nil
	}
	actual, err := c.Roles.Role(ctx, c.State.Request.Repo, c.comment.Author)
	who := markdown.Code(c.comment.Author.Login)
	switch {
	case c.worthRetrying(ctx, err), ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case err != nil:
		c.Log.Warn("cannot tell a commenter's rights", "user", c.comment.Author.Login, "error", err)
		return refusal("Nothing was changed, because the forge would not say what rights " + who + " has. " +
			"leadline's log has its answer.")
	case actual >= least:
		return nil
	case least == vcs.RoleMaintain:
		return refusal(fmt.Sprintf(
			"Nothing was changed: `/leadline %s` needs a maintainer here, and %s is not one.", c.Verb, who))
	}
	return refusal(fmt.Sprintf(
		"Nothing was changed: `/leadline %s` needs write access, which %s does not have.", c.Verb, who))
}

func (c invocation) byAuthor() bool { return c.comment.Author.ID == c.State.Request.Author.ID }
