package manage

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab/gatejob"
)

// gate is how one means to hold a merge stands in a project. It has no name where the project does not use it.
type gate struct {
	name  string
	limit string
	// waits tells that it blocks some merge for as long as the bot says nothing.
	waits               bool
	leaks, jams, unread []string
}

func (g gate) tight() bool { return g.name != "" && len(g.leaks) == 0 }

func (g *gate) leaksIf(condition bool, how string) {
	if condition {
		g.leaks = append(g.leaks, how)
	}
}

// Gate tells what holds a merge into a branch, the default one for "". It changes nothing.
func (m *Manager) Gate(ctx context.Context, repo vcs.Repo, branch string) (vcs.GateReport, error) {
	p, err := m.read(ctx, repo.Path, branch)
	if err != nil {
		return vcs.GateReport{}, err
	}
	gates := []gate{p.checkGate(), p.ruleGate(), p.pipelineGate()}
	report, strongest := vcs.GateReport{Branch: p.branch}, slices.IndexFunc(gates, gate.tight)
	for i, g := range gates {
		report.Jams, report.Unread = append(report.Jams, g.jams...), append(report.Unread, g.unread...)
		switch {
		case strongest < 0:
			report.Leaks = append(report.Leaks, g.leaks...)
		case i < strongest:
			report.Doubts = append(report.Doubts, g.leaks...)
		}
		if g.waits {
			report.Waiting = append(report.Waiting, g.name)
		}
		if report.InForce == "" && g.tight() && len(g.unread) == 0 {
			report.InForce, report.Limit = g.name, g.limit
		}
	}
	if strongest < 0 && len(report.Leaks) == 0 {
		report.Leaks = []string{"a merge into " + p.branch + " does not need the status, so a finding blocks nothing"}
	}
	if p.trainsNeedJob() && p.ci.unread == "" && p.jobFault("") != "" {
		report.Leaks = append(report.Leaks, "a merge train waits only for its pipeline, and "+p.jobFault(""))
	}
	if p.ci.job != nil && p.ci.job.OwnRules && (p.Trains || !gates[0].tight() && !gates[1].tight()) {
		report.Doubts = append(report.Doubts,
			"the job "+vcs.GateJob+" has rules of your own, and holds nothing in a pipeline that they keep it from")
	}
	// Such a job may fail every pipeline, whatever the gate. But runners can know the server by another name.
	if address := gatejob.Address(m.settings.PublicURL, p.ID); p.ci.job != nil && !p.ci.job.Asks(address) {
		report.Doubts = append(report.Doubts, "the job "+vcs.GateJob+" asks another address than "+address)
	}
	return report, nil
}
