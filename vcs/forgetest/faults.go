package forgetest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Fault makes some of the bot's requests fail, to the API or to git.
type Fault struct {
	// Method and Path, a regular expression, pick the requests. Empty picks all.
	Method, Path string
	// Body picks only those that hold this text.
	Body string
	// Status is 500 by default, or 429 with RetryAfter.
	Status int
	// Saved carries the request out before it fails.
	Saved bool
	// RetryAfter makes it a rate limit, in whole seconds.
	RetryAfter time.Duration
	// Times is how many requests fail; one by default.
	Times int
}

type fault struct {
	Fault
	path *regexp.Regexp
}

// Request is a call of the bot's to the API.
type Request struct{ Method, Path string }

// Inject adds a fault.
func (f *Forge) Inject(injected Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	injected.Times = cmp.Or(injected.Times, 1)
	f.faults = append(f.faults, &fault{injected, regexp.MustCompile(injected.Path)})
}

// Heal withdraws all faults.
func (f *Forge) Heal() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = nil
}

// Requests lists the bot's calls so far, failed ones included.
func (f *Forge) Requests() []Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

func (f *Forge) serve(w http.ResponseWriter, r *http.Request) {
	due := f.record(r)
	if due == nil {
		if !f.limit(w, r) {
			f.backend.ServeHTTP(w, r)
		}
		return
	}
	if due.Saved {
		f.backend.ServeHTTP(httptest.NewRecorder(), r)
	}
	status := http.StatusInternalServerError
	if due.RetryAfter > 0 {
		status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", fmt.Sprint(int(due.RetryAfter.Seconds())))
	}
	http.Error(w, "an injected fault", cmp.Or(due.Status, status))
}

// record notes a request and returns the fault that it meets, if any.
func (f *Forge) record(r *http.Request) *fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	if strings.HasPrefix(r.URL.Path, "/api/") {
		f.requests = append(f.requests, Request{r.Method, r.URL.Path})
	}
	for _, due := range f.faults {
		if due.Times > 0 && cmp.Or(due.Method, r.Method) == r.Method && due.path.MatchString(r.URL.Path) &&
			(due.Body == "" || bodyHolds(r, due.Body)) {
			due.Times--
			return due
		}
	}
	return nil
}

// bodyHolds leaves the body to be read again.
func bodyHolds(r *http.Request, text string) bool {
	body, _ := io.ReadAll(r.Body) // the forge refuses what was cut short
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(text))
}
