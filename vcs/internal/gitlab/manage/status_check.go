package manage

import (
	"context"
	"fmt"
	"slices"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// statusCheck is our external status check. Its ID is 0 where the project has none.
type statusCheck struct {
	ID       int64
	Name     string
	URL      string            `json:"external_url"`
	Branches protectedBranches `json:"protected_branches"`
	// hidden tells that the token cannot see whether there is one.
	hidden bool
}

func ourCheck(checks []statusCheck) statusCheck {
	if i := slices.IndexFunc(checks, func(check statusCheck) bool { return check.Name == vcs.CheckName }); i >= 0 {
		return checks[i]
	}
	return statusCheck{}
}

func (p *project) readCheck(ctx context.Context) error {
	if !p.offersChecks() {
		return nil
	}
	checks, err := list[statusCheck](ctx, p.api, p.root+"/external_status_checks")
	if p.check = ourCheck(checks); !denied(err) {
		return err
	}
	// A Developer sees the checks only on a merge request.
	i := slices.IndexFunc(p.requests, func(request *gl.MergeRequest) bool { return request.TargetBranch == p.branch })
	if i < 0 {
		p.check.hidden = true
		return nil
	}
	p.check, err = p.checkOf(ctx, p.requests[i])
	return err
}

func (p *project) checkOf(ctx context.Context, request *gl.MergeRequest) (statusCheck, error) {
	checks, err := list[statusCheck](ctx, p.api, fmt.Sprint(p.root, "/merge_requests/", request.IID, "/status_checks"))
	return ourCheck(checks), err
}

func (p *project) checkGate() gate {
	g := gate{name: "the status check " + vcs.CheckName}
	if p.check.hidden && p.checksMustPass() {
		g.unread = []string{"the token cannot list the project's status checks"}
		return g
	}
	if p.check.ID == 0 {
		return gate{}
	}
	g.waits = p.checksMustPass()
	g.leaksIf(!p.checksMustPass(), g.name+" blocks nothing, since "+checksMustPass.label+" is off")
	g.leaksIf(!p.check.Branches.cover(p.branch), g.name+" is not for "+p.branch)
	return g
}

func (p *project) planCheck(ctx context.Context, plan *vcs.Plan) error {
	wanted := struct {
		Name     string  `json:"name"`
		URL      string  `json:"external_url"`
		Branches []int64 `json:"protected_branch_ids"`
	}{vcs.CheckName, p.settings.PublicURL + vcs.StatusCheckPath, []int64{}}
	sound := p.check.URL == wanted.URL && len(p.check.Branches) == 0
	if !sound {
		what := "add the status check " + vcs.CheckName + " for all branches"
		if p.check.ID != 0 {
			what = "make the status check " + vcs.CheckName + " call this server, for all branches"
		}
		plan.Add(what, func(ctx context.Context) error {
			method, path := target(p.root+"/external_status_checks", p.check.ID)
			after, err := send[statusCheck](ctx, p.api, method, path, wanted)
			switch {
			case err != nil:
				return err
			case len(after.Branches) > 0:
				return errIgnored
			}
			return p.noteUncovered(ctx, plan)
		})
	}
	p.planSetting(plan, checksMustPass, p.checksMustPass(), true)
	if sound {
		return p.noteUncovered(ctx, plan)
	}
	return nil
}

// noteUncovered asks each open request, since GitLab's manual says that a new check spares them and its code does not.
func (p *project) noteUncovered(ctx context.Context, plan *vcs.Plan) error {
	var uncovered []*gl.MergeRequest
	for _, request := range p.requests {
		check, err := p.checkOf(ctx, request)
		if err != nil {
			return err
		}
		if check.ID == 0 {
			uncovered = append(uncovered, request)
		}
	}
	if len(uncovered) > 0 {
		plan.Notes = append(plan.Notes, fmt.Sprintf(
			"The status check does not cover %d of the open merge requests: %s.\n"+
				"Close each and open a new one from its branch, or read the bot's verdict before you merge it.",
			len(uncovered), numbers(uncovered)))
	}
	return nil
}
