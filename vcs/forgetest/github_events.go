package forgetest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/vcs"
)

func (g *fakeGitHub) emit(repo *fakeRepo, event string, by User, payload object) {
	if !repo.hooked || (g.isApp && g.installationOf(repo) == 0) {
		return
	}
	payload["repository"], payload["sender"] = g.repoJSON(repo), g.userJSON(by)
	if g.isApp {
		payload["installation"] = object{"id": g.installationOf(repo)}
	}
	g.deliver(event, payload)
}

func (g *fakeGitHub) deliver(event string, payload object) {
	g.send(payload, func(body []byte) map[string]string {
		mac := hmac.New(sha256.New, []byte(webhookSecret))
		mac.Write(body)
		return map[string]string{
			"X-GitHub-Event": event, "X-GitHub-Delivery": rand.Text(),
			"X-Hub-Signature-256": fmt.Sprintf("sha256=%x", mac.Sum(nil)),
		}
	})
}

func (g *fakeGitHub) branchPushed(repo *fakeRepo, branch, before, after string) {
	g.emit(repo, "push", Author, object{"ref": "refs/heads/" + branch, "before": before, "after": after})
	g.buildQueue(repo, branch)
}

func (g *fakeGitHub) requestChanged(r *fakeRequest, kind vcs.EventKind, former string) {
	payload := object{"number": r.number, "pull_request": g.pullJSON(r, r.version), "action": kind}
	switch kind {
	case vcs.Pushed:
		payload["action"], payload["before"], payload["after"] = "synchronize", former, r.version.head
	case vcs.Retargeted:
		payload["action"], payload["changes"] = "edited", object{"base": object{"ref": object{"from": former}}}
	case vcs.Ready:
		payload["action"] = "ready_for_review"
	}
	g.emit(r.repo, "pull_request", r.Author, payload)
	g.leaveQueue(r)
}

func (g *fakeGitHub) commented(r *fakeRequest, c *fakeComment, edited bool) {
	payload := object{"action": "created", "comment": g.commentJSON(c)}
	if edited {
		payload["action"] = "edited"
	}
	if c.in.inline() {
		payload["pull_request"] = g.pullJSON(r, r.version)
		g.emit(r.repo, "pull_request_review_comment", c.author, payload)
		return
	}
	payload["issue"] = object{
		"number": r.number, "pull_request": object{"html_url": g.pullJSON(r, r.version)["html_url"]},
	}
	g.emit(r.repo, "issue_comment", c.author, payload)
}

func (g *fakeGitHub) rerun(r *fakeRequest) error {
	defer g.lock()()
	run := g.lastRun(r.repo, r.version.head, vcs.CheckName)
	if run == nil {
		return errors.New("the head has no check run to run again")
	}
	pulls := []object{}
	if !r.Fork {
		pulls = append(pulls, g.pullJSON(r, r.version))
	}
	g.emit(r.repo, "check_run", Writer, object{"action": "rerequested", "check_run": object{
		"id": run.ID, "name": run.Name, "head_sha": run.HeadSHA, "external_id": run.ExternalID, "pull_requests": pulls,
	}})
	return nil
}

func (g *fakeGitHub) getAppHook(apiCall) answer {
	target, _, _ := g.hooks.state()
	return ok(object{"url": target, "content_type": "json", "secret": "********"})
}

func (g *fakeGitHub) listAppDeliveries(c apiCall) answer {
	_, sent, _ := g.hooks.state()
	var newestFirst []object
	for i, delivery := range slices.Backward(sent) {
		newestFirst = append(newestFirst, object{
			"id": i + 1, "event": delivery.Header.Get("X-GitHub-Event"), "status_code": delivery.Status,
		})
	}
	items, _ := page(c, newestFirst, 30)
	return ok(items)
}

func (g *fakeGitHub) listHooks(c apiCall) answer {
	_, sent, _ := g.hooks.state()
	switch {
	case g.readOnly:
		return notFound
	case !c.repo.hooked:
		return ok([]object{})
	}
	last := object{"code": nil, "status": "unused"}
	if len(sent) > 0 {
		last = object{"code": orNull(sent[len(sent)-1].Status), "status": "active"}
	}
	return ok([]object{{
		"id": 1, "active": true, "events": g.events, "config": g.getAppHook(c).body, "last_response": last,
	}})
}
