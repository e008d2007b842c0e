package rest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

// VerifyHMAC checks a hex HMAC-SHA256 of body. No signature fits an empty secret.
func VerifyHMAC(secret, signature string, body []byte) error {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	got, err := hex.DecodeString(signature)
	if secret == "" || err != nil || !hmac.Equal(got, mac.Sum(nil)) {
		return vcs.ErrSignature
	}
	return nil
}

// DecodePayload reads a delivery sent as JSON, or as a form with JSON in it.
func DecodePayload[P any](header http.Header, body []byte) (payload P, err error) {
	if strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return payload, fmt.Errorf("%w: %w", vcs.ErrPayload, err)
		}
		body = []byte(form.Get("payload"))
	}
	if err := json.Unmarshal(body, &payload); err != nil {
		return payload, fmt.Errorf("%w: %w", vcs.ErrPayload, err)
	}
	return payload, nil
}

// Ignore returns an event of no interest.
func Ignore(reason string) vcs.Event { return vcs.Event{Kind: vcs.Ignored, Reason: reason} }

// BranchPush returns the event for a push that moved ref from before to after.
func BranchPush(ref, before, after string) vcs.Event {
	branch, isBranch := strings.CutPrefix(ref, "refs/heads/")
	switch {
	case !isBranch:
		return Ignore("a push of something other than a branch")
	case strings.Trim(before, "0") == "" || strings.Trim(after, "0") == "":
		return Ignore("a branch was created or deleted")
	}
	return vcs.Event{Kind: vcs.BranchPushed, Branch: branch, Base: before, Head: after}
}

// Checked returns the event if it has the fields that its kind needs, and otherwise vcs.ErrPayload.
func Checked(event vcs.Event) (vcs.Event, error) {
	needsNumber, needsHead := true, true
	switch event.Kind {
	case vcs.Ignored, vcs.Installed:
		return event, nil
	case vcs.Commented, vcs.Reviewed, vcs.Closed:
		needsHead = false
	case vcs.Rerun, vcs.GateChanged, vcs.BranchPushed, vcs.MergeQueued, vcs.MergeDequeued:
		needsNumber = false
	}
	switch {
	case !isRepoPath(event.Repo.Path):
		return vcs.Event{}, fmt.Errorf("%w: it names no repository", vcs.ErrPayload)
	case event.Number < 0 || (needsNumber && event.Number == 0):
		return vcs.Event{}, fmt.Errorf("%w: it names no merge request", vcs.ErrPayload)
	case (needsHead || event.Head != "") && !isCommitID(event.Head), event.Base != "" && !isCommitID(event.Base):
		return vcs.Event{}, fmt.Errorf("%w: it names no commit", vcs.ErrPayload)
	}
	return event, nil
}

var repoPath = regexp.MustCompile(`^[\w.+-]+(/[\w.+-]+)+$`)

// isRepoPath accepts only a path that is safe to put into a URL.
func isRepoPath(path string) bool { return repoPath.MatchString(path) && fs.ValidPath(path) }

func isCommitID(s string) bool {
	_, err := hex.DecodeString(s)
	return err == nil && (len(s) == 40 || len(s) == 64)
}

// Lacking returns those of the wanted events that a hook does not send.
func Lacking(wanted, sent []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(event string) bool {
		return slices.Contains(sent, event) || slices.Contains(sent, "*")
	})
}
