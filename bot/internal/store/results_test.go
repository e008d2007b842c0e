package store

import (
	"errors"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

func testLinkedResults(t *testing.T, db *DB) {
	ctx, repo := t.Context(), review.Repository{Forge: vcs.Gitea, Repo: vcs.Repo{ID: 7}}
	state := request.State{Subject: request.Subject{Repository: repo, Number: 1}, Request: vcs.MergeRequest{Open: true}}
	subject := state.Subject.Key()
	_, err := db.SaveRepository(ctx, repo)
	must(t, errors.Join(err, db.SaveState(ctx, state)))
	saveExpired := func(token string) {
		must(t, db.SaveResult(ctx, token, Result{Subject: subject, Data: []byte(token)}, time.Now().Add(-time.Hour)))
	}
	wantShown := func(address, want string) {
		t.Helper()
		must(t, db.Prune(ctx, time.Now()))
		got, err := db.Result(ctx, address)
		if string(got.Data) != want || (want == "") != errors.Is(err, ErrNotFound) {
			t.Errorf("%s shows %q, %v; want %q", address, got.Data, err, want)
		}
	}

	// The first release stored no addresses, and linked to a result's token.
	saveExpired("FIRST")
	wantShown("FIRST", "FIRST")
	for _, token := range []string{"FIRST", "FIRST", "SECOND", "THIRD"} {
		if token != "FIRST" {
			saveExpired(token)
		}
		must(t, db.ShowResult(ctx, subject, "head", token))
		if address, err := db.AddressOf(ctx, token); address != "FIRST" || err != nil {
			t.Errorf("%s is at %q, %v", token, address, err)
		}
		wantShown("FIRST", token)
	}
	wantShown("SECOND", "")

	must(t, db.DeleteRepository(ctx, repo.Key()))
	wantShown("FIRST", "")
}
