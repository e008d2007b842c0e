package github

import (
	"context"
	"net/http"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// variables holds the variables of all our queries.
type variables struct {
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	After  string `json:"after,omitempty"`
	Thread string `json:"thread,omitempty"`
}

// graphQL runs a query, or a mutation that is harmless to repeat.
func graphQL[T any](ctx context.Context, s session, query string, vars variables) (T, error) {
	var answer struct {
		Data   T
		Errors []struct{ Type, Message string }
	}
	req, err := s.NewRequest(http.MethodPost, s.graphQLURL, struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, vars})
	if err != nil {
		return answer.Data, err
	}
	resp, err := s.Do(rest.Repeatable(ctx), req, &answer)
	if err != nil || len(answer.Errors) == 0 {
		return answer.Data, err
	}
	// GraphQL refuses with status 200.
	refusal := &vcs.Error{Status: http.StatusUnprocessableEntity, Message: answer.Errors[0].Message}
	switch answer.Errors[0].Type {
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		refusal.Status = http.StatusForbidden
	case "NOT_FOUND":
		refusal.Status = http.StatusNotFound
	case "RATE_LIMITED":
		refusal.Wait = max(rest.QuotaWait(resp.Header), time.Minute)
	case "", "INTERNAL", "SERVICE_UNAVAILABLE":
		refusal.Status = http.StatusBadGateway
	}
	return answer.Data, refusal
}
