package bot

import (
	"errors"
	"log/slog"
	"maps"
	"net/http"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/inbox"
	"github.com/leadline-bot/leadline/bot/internal/store"
)

// reportHandler shows a full report to whoever has its address, which is all that protects it.
type reportHandler struct {
	inbox  *inbox.Inbox
	logger *slog.Logger
}

func (h reportHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	maps.Copy(w.Header(), http.Header{
		"Content-Security-Policy": {report.HTMLPolicy},
		"Referrer-Policy":         {"no-referrer"},
		"Cache-Control":           {"no-store"},
		"X-Robots-Tag":            {"noindex"},
		"X-Content-Type-Options":  {"nosniff"},
	})
	switch full, err := h.inbox.Report(r.Context(), r.PathValue("token")); {
	case errors.Is(err, store.ErrNotFound):
		answer(w, http.StatusNotFound,
			"This report has expired, or never existed. Comment /leadline review on the merge request for a new one.")
	case err != nil:
		h.logger.Error("cannot read a report", "error", err)
		answer(w, http.StatusServiceUnavailable, "The report cannot be read just now.")
	default:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if err := report.WriteHTML(w, full); err != nil {
			h.logger.Warn("cannot send a report", "error", err)
		}
	}
}
