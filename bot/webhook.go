package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/inbox"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/vcs"
)

type webhookParser interface {
	ParseWebhook(header http.Header, body []byte) (vcs.Event, error)
}

// webhookHandler takes the forges' deliveries.
type webhookHandler struct {
	inbox   *inbox.Inbox
	forges  map[string]webhookParser
	maxSize int64
	metrics *metrics.Metrics
	logger  *slog.Logger
}

// receive verifies a delivery and stores it. The answer's text shows in the forge's list of deliveries.
func (h webhookHandler) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	name := r.PathValue("forge")
	forge, configured := h.forges[name]
	if !configured {
		return http.StatusNotFound, "this server has no credentials for that forge"
	}
	count := func(outcome string) { h.metrics.Webhooks.WithLabelValues(name, outcome).Inc() }
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, h.maxSize))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		count("too-large")
		return http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the delivery is larger than the webhookSize of %d bytes", h.maxSize)
	} else if err != nil {
		return http.StatusBadRequest, "the delivery broke off"
	}

	event, err := forge.ParseWebhook(r.Header, body)
	if errors.Is(err, vcs.ErrSignature) {
		count("bad-signature")
		return http.StatusUnauthorized, err.Error()
	} else if err != nil {
		count("unreadable")
		h.logger.Warn("cannot read a delivery", "forge", name, "error", err)
		// GitLab switches off a hook that fails, and the next event may be readable.
		return http.StatusOK, "ignored: " + err.Error()
	}

	// The event is stored even if the forge stops waiting for the answer.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), 30*time.Second)
	defer cancel()
	log := h.logger.With("forge", name, "repository", event.Repo.Path, "request", event.Number,
		"delivery", event.Delivery, "event", event.Kind)
	switch ignored, err := h.inbox.Receive(ctx, name, event); {
	case err != nil:
		count("failed")
		log.Error("cannot store a delivery", "error", err)
		return http.StatusServiceUnavailable, "the delivery could not be stored; send it again"
	case ignored != "":
		count("ignored")
		log.Debug("ignored", "reason", ignored)
		return http.StatusOK, "ignored: " + ignored
	}
	count("stored")
	log.Info("received")
	return http.StatusAccepted, "stored"
}
