package forgetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

// car is a merge request on the merge train of "main". Its pipeline runs on its merge into base.
type car struct {
	id       int64
	request  *fakeRequest
	base     string
	pipeline *pipeline
}

func (p *pipeline) onTrain() bool { return strings.HasSuffix(p.ref, "/train") }

func (g *fakeGitLab) train(repo *fakeRepo) []*car {
	return slices.DeleteFunc(slices.Clone(g.cars), func(c *car) bool { return c.request.repo != repo })
}

// buildTrain gives each car a pipeline on the one ahead, and replaces those that are built on another.
func (g *fakeGitLab) buildTrain(repo *fakeRepo) {
	base := repo.branches[mainBranch]
	for _, c := range g.train(repo) {
		if r := c.request; c.base != base {
			g.cancelCar(c)
			head := r.version.head
			tree := g.git(repo, "merge-tree", "--write-tree", base, head)
			c.base, c.pipeline = base, &pipeline{
				project: repo, request: r, source: "merge_request_event", head: head,
				ref: fmt.Sprintf("refs/merge-requests/%d/train", r.number),
				sha: g.git(repo, "commit-tree", "-p", base, "-p", head, "-m", "Merge "+formatID(newID()), tree),
			}
			g.git(repo, "update-ref", c.pipeline.ref, c.pipeline.sha)
			g.run(c.pipeline, CIPasses, "running")
		}
		base = c.pipeline.sha
	}
}

func (g *fakeGitLab) landsFromTrain(repo *fakeRepo, commit string) bool {
	return slices.ContainsFunc(g.train(repo), func(c *car) bool { return c.pipeline.sha == commit })
}

// cancelCar cancels the jobs that have not ended.
func (g *fakeGitLab) cancelCar(c *car) {
	if c.pipeline == nil {
		return
	}
	for _, j := range c.pipeline.jobs {
		if j.state == "running" || j.state == "pending" {
			j.state = "canceled"
			g.setJob(c.pipeline, j)
		}
	}
}

func (g *fakeGitLab) carOf(r *fakeRequest) *car {
	if i := slices.IndexFunc(g.cars, func(c *car) bool { return c.request == r }); i >= 0 {
		return g.cars[i]
	}
	return nil
}

func (g *fakeGitLab) leaveTrain(r *fakeRequest) {
	if c := g.carOf(r); c != nil {
		g.cars = slices.DeleteFunc(g.cars, func(other *car) bool { return other == c })
		g.cancelCar(c)
		g.buildTrain(r.repo)
	}
}

func (g *fakeGitLab) enqueue(r *fakeRequest) string {
	defer g.lock()()
	g.leaveTrain(r)
	c := &car{id: newID(), request: r}
	g.cars = append(g.cars, c)
	g.buildTrain(r.repo)
	return c.pipeline.sha
}

func (g *fakeGitLab) dequeue(r *fakeRequest) {
	defer g.lock()()
	g.leaveTrain(r)
}

func (g *fakeGitLab) queuedCommit(r *fakeRequest) string {
	defer g.lock()()
	if c := g.carOf(r); c != nil {
		return c.pipeline.sha
	}
	return ""
}

// RunTrain merges the cars at the front of GitLab's train whose pipelines have passed, and returns their numbers.
// It then drops those whose pipelines have failed.
func (r *Repo) RunTrain() (merged []int) {
	r.forge.t.Helper()
	g := r.forge.gitLab()
	defer g.lock()()
	repo := g.find(r.Path)
	for _, c := range g.train(repo) {
		if c.pipeline.status != "success" {
			break
		}
		g.git(repo, "update-ref", "refs/heads/"+mainBranch, c.pipeline.sha)
		g.scanBranches(repo)
		c.request.isOpen = false
		g.requestChanged(c.request, vcs.Closed, "")
		merged = append(merged, c.request.number)
	}
	for _, c := range g.train(repo) {
		if c.pipeline.status == "failed" || c.pipeline.status == "canceled" {
			g.leaveTrain(c.request)
		}
	}
	return merged
}

func (g *fakeGitLab) listTrains(c apiCall) answer {
	if g.settings(c.repo).Plan < Premium {
		return forbidden
	}
	var cars []object
	for _, car := range g.train(c.repo) {
		cars = append(cars, object{
			"id": car.id, "status": "fresh", "target_branch": mainBranch,
			"merge_request": object{"iid": car.request.number}, "pipeline": car.pipeline.json(),
		})
	}
	if c.query("sort") != "asc" {
		slices.Reverse(cars)
	}
	return g.page(c, cars)
}
