package forgetest

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
)

// Delivery is a signed webhook.
type Delivery struct {
	Header http.Header
	Body   []byte
	// Status is the receiver's answer, or 0 when there was none.
	Status int
}

// hooks sends deliveries in the background, one at a time and never twice.
type hooks struct {
	ctx context.Context

	mu     sync.Mutex
	target string
	sent   []Delivery
	// last is closed once the newest delivery has been sent.
	last chan struct{}
	// pauseAfter is how many failures in a row switch the hook off, or 0.
	pauseAfter, failures int
}

func startHooks(t testing.TB) *hooks {
	h := &hooks{ctx: t.Context(), last: make(chan struct{})}
	close(h.last)
	return h
}

func (h *hooks) send(header http.Header, body []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	target, previous, done := h.target, h.last, make(chan struct{})
	if h.paused() {
		target = ""
	}
	h.last = done
	go func() {
		defer close(done)
		<-previous
		delivery := Delivery{Header: header, Body: body}
		delivery.Status = h.post(target, delivery)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.sent = append(h.sent, delivery)
		if delivery.Status/100 == 2 {
			h.failures = 0
		} else if target != "" {
			h.failures++
		}
	}()
}

// paused is called with the lock held.
func (h *hooks) paused() bool { return h.pauseAfter > 0 && h.failures >= h.pauseAfter }

func (h *hooks) post(target string, delivery Delivery) int {
	req, err := http.NewRequestWithContext(h.ctx, http.MethodPost, target, bytes.NewReader(delivery.Body))
	if target == "" || err != nil {
		return 0
	}
	req.Header = delivery.Header.Clone()
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close() // only the status counts
	return resp.StatusCode
}

func (h *hooks) state() (target string, sent []Delivery, paused bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.target, slices.Clone(h.sent), h.paused()
}

// SendWebhooksTo sets where later events go. With "", as at first, they are lost.
// GitLab pauses its hook after four failures in a row, until this is called again.
func (f *Forge) SendWebhooksTo(url string) {
	f.hooks.mu.Lock()
	defer f.hooks.mu.Unlock()
	f.hooks.target, f.hooks.failures = url, 0
}

// Deliveries lists the webhooks so far, lost ones included. It waits for those
// under way, but Gitea starts one a moment after its cause.
func (f *Forge) Deliveries() []Delivery {
	f.hooks.mu.Lock()
	last := f.hooks.last
	f.hooks.mu.Unlock()
	<-last
	_, sent, _ := f.hooks.state()
	return sent
}

// Redeliver sends a delivery again, under the same id, and returns the answer's status.
func (f *Forge) Redeliver(delivery Delivery) int {
	target, _, _ := f.hooks.state()
	return f.hooks.post(target, delivery)
}
