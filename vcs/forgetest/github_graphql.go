package forgetest

import (
	"strings"
)

// graphQL knows our operations by their names, and checks none against a schema.
func (g *fakeGitHub) graphQL(c apiCall) answer {
	q := decode[struct {
		Query     string
		Variables struct {
			Node, Owner, Name, After, Thread, Branch string
			Number                                   int
		}
	}](c)
	vars := q.Variables
	switch repo := g.find(vars.Owner + "/" + vars.Name); {
	case strings.Contains(q.Query, "viewer {"):
		return ok(object{"data": object{"viewer": object{"login": g.userJSON(bot)["login"]}}})
	case strings.Contains(q.Query, "createCommitOnBranch("):
		return g.createCommitOnBranch(c)
	case vars.Node != "":
		return g.serveNode(q.Query, vars.Node)
	case strings.Contains(q.Query, "unresolveReviewThread("):
		return g.resolveThread(vars.Thread, "")
	case strings.Contains(q.Query, "resolveReviewThread("):
		return g.resolveThread(vars.Thread, bot)
	case repo != nil && strings.Contains(q.Query, "refUpdateRule {"):
		return g.refUpdateRule(repo)
	case repo != nil && strings.Contains(q.Query, "mergeQueue(branch: $branch)"):
		return g.listQueue(repo, vars.Branch, number(vars.After))
	case repo == nil, vars.Number < 1, vars.Number > len(repo.requests): // no such pull request
	case strings.Contains(q.Query, "[BASE_REF_CHANGED_EVENT]"):
		return g.pullSource(repo.requests[vars.Number-1])
	case strings.Contains(q.Query, "reviewThreads(first: 100"):
		return g.listThreads(repo.requests[vars.Number-1], number(vars.After))
	}
	return graphQLError("NOT_FOUND", "Could not resolve to a node")
}

func graphQLError(kind, message string) answer {
	return ok(object{"data": nil, "errors": []object{{"type": kind, "message": message}}})
}

const threadPrefix = "PRRT_"

func (g *fakeGitHub) listThreads(r *fakeRequest, after int) answer {
	nodes := []object{}
	for _, c := range r.conversations {
		if !c.inline() {
			continue
		}
		nodes = append(nodes, object{
			"id": threadPrefix + c.id, "isResolved": c.resolvedBy != "", "isOutdated": c.outdated,
			"comments": object{"nodes": []object{{"fullDatabaseId": c.id}}},
		})
	}
	end := min(after+100, len(nodes))
	threads := object{
		"nodes":    nodes[after:end],
		"pageInfo": object{"hasNextPage": end < len(nodes), "endCursor": formatID(int64(end))},
	}
	return ok(object{"data": object{"repository": object{"pullRequest": object{"reviewThreads": threads}}}})
}

func (g *fakeGitHub) resolveThread(handle string, by User) answer {
	if !g.may("contents", true) || !g.may("pull_requests", true) {
		return graphQLError("FORBIDDEN", "Resource not accessible by integration")
	}
	id, isThread := strings.CutPrefix(handle, threadPrefix)
	for _, repo := range g.repos {
		for _, r := range repo.requests {
			if c := r.conversation(id); c != nil && isThread {
				c.resolvedBy = by
				return ok(object{"data": object{}})
			}
		}
	}
	return graphQLError("NOT_FOUND", "Could not resolve to a node")
}
