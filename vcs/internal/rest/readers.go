package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/leadline-bot/leadline/vcs"
)

// GetAs reads an address with a reader's token, or with none for "". A forge that does not show it to that reader gives
// the zero value. Each reader has a rate limit of their own, so the bot's transport has no part in it.
func GetAs[T any](ctx context.Context, client *http.Client, token, address string) (value T, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return value, err
	}
	req.Header.Set("Accept", "application/json")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	transport := NewTransport("", client, nil)
	resp, err := transport.Client(transport).Do(req)
	if errors.Is(err, vcs.ErrUnauthorized) || errors.Is(err, vcs.ErrForbidden) || errors.Is(err, vcs.ErrNotFound) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	defer resp.Body.Close()
	var answer T
	if err := json.NewDecoder(resp.Body).Decode(&answer); err != nil {
		return value, fmt.Errorf("the answer is not the API's: %w", err)
	}
	return answer, nil
}

// ListsBranches reports whether the listing of a repository's branches at that address shows any to a reader.
func ListsBranches(ctx context.Context, client *http.Client, token, address string) (bool, error) {
	branches, err := GetAs[[]struct{ Name string }](ctx, client, token, address)
	return len(branches) > 0 && branches[0].Name != "", err
}
