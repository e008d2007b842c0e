package rest

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// reserveShare is the part of a quota, as one in so many, that background work leaves to awaited work.
const reserveShare = 5

// callKind is a set of calls that a forge limits apart from the rest.
type callKind struct {
	method   string
	comments bool
}

// commentPath matches where comments and reactions are made and edited, on GitHub and GitLab.
var commentPath = regexp.MustCompile(
	`/\d+/(notes|discussions|comments|reviews|reactions|award_emoji)$|/discussions/\w+/notes$|/(notes|comments)/\d+$`)

func kindOf(req *http.Request) callKind {
	return callKind{req.Method, commentPath.MatchString(req.URL.Path)}
}

// isGraphQL tells which of an account's two quotas a call draws on.
func isGraphQL(req *http.Request) bool { return strings.HasSuffix(req.URL.Path, "/graphql") }

// limits remembers until when which calls must wait. Forges punish a client that keeps calling meanwhile.
type limits struct {
	mu     sync.Mutex
	all    time.Time
	byKind map[callKind]time.Time
	// background is by isGraphQL.
	background map[bool]time.Time
}

func newLimits() *limits {
	return &limits{byKind: map[callKind]time.Time{}, background: map[bool]time.Time{}}
}

// refuse returns the limit that a call would run into, or nil.
func (l *limits) refuse(req *http.Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := time.Until(l.all); wait > 0 {
		return &vcs.Error{Status: http.StatusTooManyRequests, Wait: wait}
	}
	wait := time.Until(l.byKind[kindOf(req)])
	if vcs.IsBackground(req.Context()) {
		wait = max(wait, time.Until(l.background[isGraphQL(req)]))
	}
	if wait > 0 {
		return &vcs.Error{Status: http.StatusTooManyRequests, Wait: wait, Partial: true}
	}
	return nil
}

// noteQuota holds background work back until the quota is renewed, once only the reserve is left.
func (l *limits) noteQuota(req *http.Request, header http.Header) {
	size, left, reset := quotaHeader(header, "Limit"), quotaHeader(header, "Remaining"), quotaHeader(header, "Reset")
	if min(size, left, reset) < 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if left <= size/reserveShare {
		l.background[isGraphQL(req)] = time.Unix(int64(reset), 0)
	} else {
		delete(l.background, isGraphQL(req))
	}
}

func (l *limits) noteRefusal(req *http.Request, refusal *vcs.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch until := time.Now().Add(refusal.Wait); {
	case refusal.Partial:
		l.byKind[kindOf(req)] = until
	case refusal.Wait > 0:
		l.all = until
	}
}

// limitsOneKind tells from a rate limit's message that it is not about all calls. GitLab words the limit of one
// endpoint so, such as that on notes, and GitHub its limits on making content.
func limitsOneKind(message string) bool {
	return strings.Contains(message, "endpoint has been requested too many times") ||
		strings.Contains(message, "blocked from content creation") || strings.Contains(message, tooQuickly)
}

// tooQuickly is a limit that GitHub sends as if the request were invalid.
const tooQuickly = "was submitted too quickly"
