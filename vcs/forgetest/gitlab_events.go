package forgetest

import (
	"cmp"
	"crypto/rand"
	"maps"

	"github.com/leadline-bot/leadline/vcs"
)

func (g *fakeGitLab) listHooks(c apiCall) answer {
	if !c.repo.hooked {
		return ok([]object{})
	}
	target, _, paused := g.hooks.state()
	hook := object{
		"id": 1, "url": target, "alert_status": "executable",
		"merge_requests_events": true, "note_events": true, "pipeline_events": true, "push_events": true,
	}
	maps.Copy(hook, g.hookAttributes(c.repo))
	if paused {
		hook["alert_status"] = "temporarily_disabled"
	}
	return ok([]object{hook})
}

func (g *fakeGitLab) emit(repo *fakeRepo, event string, by User, payload object) {
	if repo.hooked {
		payload["project"], payload["user"] = g.projectJSON(repo), g.userJSON(by)
		g.send(payload, func([]byte) map[string]string {
			return map[string]string{
				"X-Gitlab-Event": event, "X-Gitlab-Token": g.hookToken(repo), "Idempotency-Key": rand.Text(),
			}
		})
	}
}

func (g *fakeGitLab) branchPushed(repo *fakeRepo, branch, before, after string) {
	g.emit(repo, "Push Hook", Author, object{
		"object_kind": "push", "ref": "refs/heads/" + branch, "before": before, "after": after,
	})
	if branch == mainBranch && !g.landsFromTrain(repo, after) {
		g.buildTrain(repo)
	}
}

var gitLabActions = map[vcs.EventKind]string{vcs.Opened: "open", vcs.Reopened: "reopen", vcs.Closed: "close"}

func (g *fakeGitLab) requestChanged(r *fakeRequest, kind vcs.EventKind, former string) {
	if kind == vcs.Pushed || kind == vcs.Retargeted {
		g.resetApprovals(r, kind == vcs.Retargeted)
	}
	if kind != vcs.Updated {
		g.leaveTrain(r)
	}
	g.noteOpenings(r.repo)
	attributes, changes := g.hookRequest(r), object{}
	attributes["action"] = cmp.Or(gitLabActions[kind], "update")
	switch kind {
	case vcs.Pushed:
		attributes["oldrev"] = former
	case vcs.Retargeted:
		changes["target_branch"] = object{"previous": former, "current": r.Target}
	case vcs.Ready:
		changes["draft"] = object{"previous": true, "current": false}
	}
	g.emit(r.repo, "Merge Request Hook", r.Author, object{
		"object_kind": "merge_request", "object_attributes": attributes, "changes": changes,
	})
}

func (g *fakeGitLab) hookRequest(r *fakeRequest) object {
	return object{
		"iid": r.number, "title": r.Title, "draft": r.Draft, "last_commit": object{"id": r.version.head},
		"source_branch": r.Branch, "source_project_id": r.source.ID, "source": g.projectJSON(r.source),
		"target_branch": r.Target, "target_project_id": r.repo.ID, "target": g.projectJSON(r.repo),
	}
}

func (g *fakeGitLab) commented(r *fakeRequest, c *fakeComment, edited bool) {
	note := object{
		"id": c.id, "note": c.body, "noteable_type": "MergeRequest",
		"author_id": g.account(c.author).ID, "action": "create",
		"type": noteType(c.in), "discussion_id": c.in.id, "created_at": c.created.Format("2006-01-02 15:04:05 MST"),
	}
	if edited {
		note["action"] = "update"
	}
	g.emit(r.repo, "Note Hook", c.author, object{
		"object_kind": "note", "object_attributes": note, "merge_request": g.hookRequest(r),
	})
}
