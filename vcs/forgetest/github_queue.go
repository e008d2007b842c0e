package forgetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

// queueEntry is a pull request in the merge queue of its target.
type queueEntry struct {
	request *fakeRequest
	target  string
	// commit merges the request into base, which is the entry ahead or the target's tip. It is empty until it is built.
	base, commit string
}

func (e *queueEntry) branch() string {
	return fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", e.target, e.request.number, e.base)
}

// maxBuilt is how many entries of a queue have a commit, which is GitHub's default.
const maxBuilt = 5

// mergeQueues holds the entries of all queues, oldest first.
type mergeQueues struct {
	queued []*queueEntry
	// hasQueue holds the branches that merge through a queue.
	hasQueue map[repoBranch]bool
	// predatesQueues makes it a server whose schema has none.
	predatesQueues bool
}

type repoBranch struct {
	repo   *fakeRepo
	branch string
}

func (g *fakeGitHub) queueOf(repo *fakeRepo, branch string) []*queueEntry {
	return slices.DeleteFunc(slices.Clone(g.queued), func(e *queueEntry) bool {
		return e.request.repo != repo || e.target != branch
	})
}

func (g *fakeGitHub) entryOf(r *fakeRequest) *queueEntry {
	if i := slices.IndexFunc(g.queued, func(e *queueEntry) bool { return e.request == r }); i >= 0 {
		return g.queued[i]
	}
	return nil
}

// buildQueue gives each entry a commit on the one ahead, and replaces those that are built on another.
func (g *fakeGitHub) buildQueue(repo *fakeRepo, branch string) {
	base, entries := repo.branches[branch], g.queueOf(repo, branch)
	for _, e := range entries[:min(len(entries), maxBuilt)] {
		if e.base != base {
			g.destroyGroup(e, "invalidated")
			head := e.request.version.head
			tree := g.git(repo, "merge-tree", "--write-tree", base, head)
			e.base = base
			e.commit = g.git(repo, "commit-tree", "-p", base, "-p", head, "-m", "Merge "+formatID(newID()), tree)
			g.git(repo, "update-ref", "refs/heads/"+e.branch(), e.commit)
			repo.branches[e.branch()] = e.commit
			g.branchPushed(repo, e.branch(), fmt.Sprintf("%040d", 0), e.commit)
			g.emitGroup(e, object{"action": "checks_requested"})
		}
		base = e.commit
	}
}

func (g *fakeGitHub) destroyGroup(e *queueEntry, reason string) {
	if e.commit != "" {
		g.git(e.request.repo, "update-ref", "-d", "refs/heads/"+e.branch())
		delete(e.request.repo.branches, e.branch())
		g.emitGroup(e, object{"action": "destroyed", "reason": reason})
	}
}

func (g *fakeGitHub) emitGroup(e *queueEntry, payload object) {
	payload["merge_group"] = object{
		"head_sha": e.commit, "head_ref": "refs/heads/" + e.branch(),
		"base_sha": e.base, "base_ref": "refs/heads/" + e.target,
	}
	if slices.Contains(g.events, "merge_group") {
		g.emit(e.request.repo, "merge_group", Writer, payload)
	}
}

func (g *fakeGitHub) removeEntry(e *queueEntry, reason string) {
	g.queued = slices.DeleteFunc(g.queued, func(other *queueEntry) bool { return other == e })
	g.destroyGroup(e, reason)
}

func (g *fakeGitHub) leaveQueue(r *fakeRequest) {
	if e := g.entryOf(r); e != nil {
		g.removeEntry(e, "dequeued")
		g.buildQueue(r.repo, e.target)
	}
}

func (g *fakeGitHub) enqueue(r *fakeRequest) string {
	defer g.lock()()
	g.leaveQueue(r)
	e := &queueEntry{request: r, target: r.Target}
	g.queued, g.hasQueue[repoBranch{r.repo, r.Target}] = append(g.queued, e), true
	g.buildQueue(r.repo, r.Target)
	return e.commit
}

func (g *fakeGitHub) dequeue(r *fakeRequest) {
	defer g.lock()()
	g.leaveQueue(r)
}

func (g *fakeGitHub) queuedCommit(r *fakeRequest) string {
	defer g.lock()()
	if e := g.entryOf(r); e != nil {
		return e.commit
	}
	return ""
}

// QueueStrategy is a queue's setting "Only merge non-failing pull requests".
type QueueStrategy int

// The strategies.
const (
	// AllGreen has it on: entries merge as far as each of them has passed.
	AllGreen QueueStrategy = iota
	// HeadGreen has it off: an entry that has passed takes all those ahead with it.
	HeadGreen
)

// RunQueue lets GitHub's queue of "main" merge what it may, and returns the numbers of those requests.
// If the entry that is then first has failed, it leaves the queue, and those behind it are built anew.
func (r *Repo) RunQueue(strategy QueueStrategy) (merged []int) {
	r.forge.t.Helper()
	g := offering[*fakeGitHub](r.forge, "merge queue", r.forge.backend)
	defer g.lock()()
	repo := g.find(r.Path)
	entries, passed := g.queueOf(repo, mainBranch), 0
	for i, e := range entries {
		if g.statusOf(repo, e.commit).State == vcs.StateSuccess && (strategy == HeadGreen || i == passed) {
			passed = i + 1
		}
	}
	for _, e := range entries[:passed] {
		g.git(repo, "update-ref", "refs/heads/"+mainBranch, e.commit)
		g.removeEntry(e, "merged")
		e.request.isOpen = false
		g.requestChanged(e.request, vcs.Closed, "")
		merged = append(merged, e.request.number)
	}
	g.scanBranches(repo)
	if passed < len(entries) {
		first := entries[passed]
		if state := g.statusOf(repo, first.commit).State; state == vcs.StateFailure || state == vcs.StateError {
			g.leaveQueue(first.request)
		}
	}
	return merged
}

// RequireQueue makes "main" merge through GitHub's queue, as the first Enqueue also does.
func (r *Repo) RequireQueue() {
	r.forge.t.Helper()
	g := offering[*fakeGitHub](r.forge, "merge queue", r.forge.backend)
	defer g.lock()()
	g.hasQueue[repoBranch{g.find(r.Path), mainBranch}] = true
}

// PredateQueues makes GitHub a version that has no merge queues.
func (f *Forge) PredateQueues() {
	f.t.Helper()
	g := offering[*fakeGitHub](f, "merge queue", f.backend)
	defer g.lock()()
	g.predatesQueues = true
}

// listQueue answers the GraphQL query. Its pages are short, which GitHub may do too.
func (g *fakeGitHub) listQueue(repo *fakeRepo, branch string, after int) answer {
	switch {
	case g.predatesQueues:
		return ok(object{"errors": []object{{
			"message":    "Field 'mergeQueue' doesn't exist on type 'Repository'",
			"extensions": object{"code": "undefinedField", "typeName": "Repository", "fieldName": "mergeQueue"},
		}}})
	case g.permissions["merge_queues"] == "": // a token can lack it too, and a job's always does
		return graphQLError("FORBIDDEN", "Resource not accessible by integration")
	case !g.hasQueue[repoBranch{repo, branch}]:
		return ok(object{"data": object{"repository": object{"mergeQueue": nil}}})
	}
	nodes := []object{}
	for _, e := range g.queueOf(repo, branch) {
		node := object{"pullRequest": object{"number": e.request.number}, "headCommit": nil}
		if e.commit != "" {
			node["headCommit"] = object{"oid": e.commit}
		}
		nodes = append(nodes, node)
	}
	end := min(after+2, len(nodes))
	return ok(object{"data": object{"repository": object{"mergeQueue": object{"entries": object{
		"nodes":    nodes[min(after, end):end],
		"pageInfo": object{"hasNextPage": end < len(nodes), "endCursor": formatID(int64(end))},
	}}}}})
}

func (g *fakeGitHub) listMatchingRefs(c apiCall) answer {
	refs := []object{}
	for line := range strings.Lines(g.git(c.repo, "for-each-ref", "--format=%(refname) %(objectname)")) {
		ref, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(ref, "refs/"+c.PathValue("ref")) {
			refs = append(refs, object{"ref": ref, "object": object{"type": "commit", "sha": commit}})
		}
	}
	return ok(refs)
}
