package bot

import (
	"log/slog"
	"net/http"
	"strconv"

	"github.com/leadline-bot/leadline/bot/internal/inbox"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// verdictHandler answers the gate's job of GitLab CI. That has no login, so the answer is one word, for whoever knows
// the commit's id. A commit or a project that is not known is pending.
type verdictHandler struct {
	inbox  *inbox.Inbox
	logger *slog.Logger
}

func (h verdictHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	id, err := strconv.ParseInt(r.PathValue("project"), 10, 64)
	if err != nil {
		answer(w, http.StatusNotFound, "name the project by its id")
		return
	}
	project := review.Repository{Forge: vcs.GitLab, Repo: vcs.Repo{ID: id}}
	pipeline, _ := strconv.Atoi(r.URL.Query().Get("pipeline")) // an outside CI names none
	verdict, err := h.inbox.Verdict(r.Context(), project, r.PathValue("commit"), pipeline)
	if err != nil {
		h.logger.Error("cannot read a verdict", "error", err)
		answer(w, http.StatusServiceUnavailable, "the verdict cannot be read just now")
		return
	}
	answer(w, http.StatusOK, string(verdict))
}
