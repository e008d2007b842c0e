package forgetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// object is JSON as a forge sends it. It is written out by hand, so that a
// mistake in a client library's types cannot cancel itself out.
type object = map[string]any

// answer is a status and what to send as JSON.
type answer struct {
	status int
	body   any
}

func ok(body any) answer      { return answer{http.StatusOK, body} }
func created(body any) answer { return answer{http.StatusCreated, body} }

func refuse(status int, message string) answer { return answer{status, object{"message": message}} }

var notFound = refuse(http.StatusNotFound, "Not Found")

// apiCall is one API request, with the repository and merge request that its path names.
type apiCall struct {
	*http.Request
	header  http.Header
	body    []byte
	repo    *fakeRepo
	request *fakeRequest
}

func (c apiCall) query(name string) string { return c.URL.Query().Get(name) }

// decode leaves the zero value for a body that is not JSON, which each handler refuses.
func decode[T any](c apiCall) (value T) {
	_ = json.Unmarshal(c.body, &value)
	return value
}

type handler func(apiCall) answer

// serveUnrouted hands a request outside the API to git, and fails the test on an unknown API call.
func (f *fake) serveUnrouted(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.Path, "/api/") {
		f.serveGit(w, r)
		return
	}
	f.t.Errorf("the fake has no %s %s", r.Method, r.URL)
	w.WriteHeader(http.StatusNotImplemented)
}

// api serves handle under the lock, if admit lets the call in and its path names what exists.
func (f *fake) api(admit func(apiCall) *answer, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		result := f.dispatch(apiCall{Request: r, header: w.Header(), body: body}, admit, handle)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(result.status)
		if raw, isRaw := result.body.(rawBody); isRaw {
			_, _ = io.WriteString(w, string(raw)) // the client may have gone
			return
		}
		_ = json.NewEncoder(w).Encode(result.body) // the client may have gone
	}
}

func (f *fake) dispatch(c apiCall, admit func(apiCall) *answer, handle handler) answer {
	defer f.lock()()
	name := c.PathValue("project")
	if c.PathValue("owner") != "" {
		name = c.PathValue("owner") + "/" + c.PathValue("repo")
	}
	c.repo = f.find(name)
	if refusal := admit(c); refusal != nil {
		return *refusal
	}
	if name != "" && c.repo == nil {
		return notFound
	}
	if text := c.PathValue("number"); text != "" {
		n := number(text)
		if n < 1 || n > len(c.repo.requests) {
			return notFound
		}
		c.request = c.repo.requests[n-1]
	}
	return handle(c)
}

// page returns the page that a call asks for, and the next one's number or 0.
func page(c apiCall, items []object, defaultSize int) (_ []object, next int) {
	size, n := min(cmp.Or(number(c.query("per_page")), defaultSize), 100), max(number(c.query("page")), 1)
	if n*size < len(items) {
		next = n + 1
	}
	return append([]object{}, items[min((n-1)*size, len(items)):min(n*size, len(items))]...), next
}

// send delivers a webhook with the headers that sign makes for its body.
func (f *fake) send(payload object, sign func(body []byte) map[string]string) {
	body, err := json.Marshal(payload)
	if err != nil {
		f.t.Error(err)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	for name, value := range sign(body) {
		header.Set(name, value)
	}
	f.hooks.send(header, body)
}

// orNull turns a zero value into null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
