package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// unstatedWait is what GitHub asks for when a limit does not say how long it lasts.
const unstatedWait = time.Minute

// buffer reads the whole answer, so that a connection lost half-way counts as an
// outage and not as a malformed reply.
func buffer(resp *http.Response) error {
	body, err := io.ReadAll(resp.Body)
	err = errors.Join(err, resp.Body.Close())
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return err
}

func readRefusal(req *http.Request, resp *http.Response) *vcs.Error {
	body, _ := io.ReadAll(resp.Body) // buffered, so it cannot fail
	// A server may quote the token that it refuses.
	_, bearer, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	if token := cmp.Or(bearer, req.Header.Get("Private-Token")); token != "" {
		body = bytes.ReplaceAll(body, []byte(token), []byte("hidden"))
	}
	message := cmp.Or(explanation(body), http.StatusText(resp.StatusCode))
	wait := limitWait(resp, message)
	partial := wait > 0 && limitsOneKind(message) && QuotaWait(resp.Header) == 0
	return &vcs.Error{Status: resp.StatusCode, Message: message, Wait: wait, Partial: partial}
}

// explanation finds the forge's message in an error body. It is empty for a body that is not JSON, such as a proxy's.
func explanation(body []byte) string {
	var fields struct{ Message, Error, Errors json.RawMessage }
	if json.Unmarshal(body, &fields) != nil {
		return ""
	}
	var parts []string
	for _, raw := range []json.RawMessage{fields.Message, fields.Error, fields.Errors} {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	return OneLine(strings.Join(parts, ": "), 500)
}

// limitWait returns how long a rate limit lasts, or 0 for any other refusal.
// GitHub sends its limits as 403 too.
func limitWait(resp *http.Response, message string) time.Duration {
	if resp.StatusCode == http.StatusUnprocessableEntity && strings.Contains(message, tooQuickly) {
		return unstatedWait
	}
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusForbidden {
		return 0
	}
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		return max(time.Duration(seconds)*time.Second, firstPause)
	}
	if wait := QuotaWait(resp.Header); wait > 0 {
		return wait
	}
	if resp.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(message), "rate limit") {
		return unstatedWait
	}
	return 0
}

// QuotaWait returns the time until a spent quota is renewed, or 0 while it lasts.
func QuotaWait(header http.Header) time.Duration {
	reset := quotaHeader(header, "Reset")
	if quotaHeader(header, "Remaining") != 0 || reset < 0 {
		return 0
	}
	return max(time.Until(time.Unix(int64(reset), 0)), time.Second)
}

func quotaHeader(header http.Header, name string) int {
	n, err := strconv.Atoi(cmp.Or(header.Get("X-RateLimit-"+name), header.Get("RateLimit-"+name)))
	if err != nil {
		return -1
	}
	return n
}

// Refused reports whether the forge answered with that status and these words.
// Forges reword their errors, so use it only where the status says too little.
func Refused(err error, status int, words string) bool {
	var e *vcs.Error
	return errors.As(err, &e) && e.Status == status && strings.Contains(e.Message, words)
}
