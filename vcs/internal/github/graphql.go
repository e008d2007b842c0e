package github

import (
	"cmp"
	"context"
	"fmt"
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
	Branch string `json:"branch,omitempty"`
	After  string `json:"after,omitempty"`
	Thread string `json:"thread,omitempty"`
	Node   string `json:"node,omitempty"`
	commitVariables
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   string
}

// errorStatuses gives each type of error the HTTP status that it stands for. GraphQL itself refuses with status 200.
var errorStatuses = map[string]int{
	"FORBIDDEN":           http.StatusForbidden,
	"INSUFFICIENT_SCOPES": http.StatusForbidden,
	"NOT_FOUND":           http.StatusNotFound,
	"":                    http.StatusBadGateway,
	"INTERNAL":            http.StatusBadGateway,
	"SERVICE_UNAVAILABLE": http.StatusBadGateway,
}

// graphQL runs a query, or a mutation that is harmless to repeat.
func graphQL[T any](ctx context.Context, s session, query string, vars variables) (T, error) {
	var answer struct {
		Data   T
		Errors []struct {
			Type, Message string
			Extensions    struct{ Code string }
		}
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
	first := answer.Errors[0]
	if first.Extensions.Code == "undefinedField" {
		return answer.Data, fmt.Errorf("%w: %s", vcs.ErrUnsupported, first.Message)
	}
	if first.Type == "STALE_DATA" {
		return answer.Data, vcs.ErrStale
	}
	refusal := &vcs.Error{
		Status: cmp.Or(errorStatuses[first.Type], http.StatusUnprocessableEntity), Message: first.Message,
	}
	if first.Type == "RATE_LIMITED" {
		refusal.Wait = max(rest.QuotaWait(resp.Header), time.Minute)
	}
	return answer.Data, refusal
}
