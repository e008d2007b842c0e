package forgetest

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// quotaSize is GitHub's number of calls for an hour.
const quotaSize = 5000

// rateLimits are those that a test has put on the bot.
type rateLimits struct {
	commentsUntil time.Time
	// quotaLeft counts only while quotaReset is ahead.
	quotaLeft  int
	quotaReset time.Time
}

// LimitComments has a fake refuse new comments for a time, as GitLab's limit on notes and GitHub's on content do.
func (f *Forge) LimitComments(lasting time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.limits.commentsUntil = time.Now().Add(lasting)
}

// LeaveQuota has a fake count down from that many calls, of 5,000 that are renewed in an hour.
func (f *Forge) LeaveQuota(calls int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.limits.quotaLeft, f.limits.quotaReset = calls, time.Now().Add(time.Hour)
}

var newComment = regexp.MustCompile(`/(notes|discussions|comments|reviews)$`)

// limit adds the quota to the answer. It reports whether it has refused the call.
func (f *Forge) limit(w http.ResponseWriter, r *http.Request) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	status, prefix := http.StatusForbidden, "X-RateLimit-"
	tooManyComments := `{"message": "You have exceeded a secondary rate limit and have been temporarily blocked from ` +
		`content creation. Please retry your request again later."}`
	if f.Name == vcs.GitLab {
		status, prefix = http.StatusTooManyRequests, "RateLimit-"
		tooManyComments = `{"message": {"error": "This endpoint has been requested too many times. Try again later."}}`
	}
	l := &f.limits
	if time.Now().Before(l.quotaReset) && strings.HasPrefix(r.URL.Path, "/api/") {
		l.quotaLeft--
		w.Header().Set(prefix+"Limit", fmt.Sprint(quotaSize))
		w.Header().Set(prefix+"Remaining", fmt.Sprint(max(l.quotaLeft, 0)))
		w.Header().Set(prefix+"Reset", fmt.Sprint(l.quotaReset.Unix()))
		if l.quotaLeft < 0 {
			http.Error(w, `{"message": "API rate limit exceeded"}`, status)
			return true
		}
	}
	wait := time.Until(l.commentsUntil)
	if wait <= 0 || r.Method != http.MethodPost || !newComment.MatchString(r.URL.Path) {
		return false
	}
	w.Header().Set("Retry-After", fmt.Sprint(int(wait.Seconds())+1))
	http.Error(w, tooManyComments, status)
	return true
}
