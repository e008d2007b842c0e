package store

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/leadline-bot/leadline/bot/internal/store/migrations"
	"github.com/leadline-bot/leadline/vcs"
)

func TestADatabaseOfTheFirstReleaseLearnsAccounts(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	pool, err := sql.Open("sqlite", filepath.Join(dir, "leadline.db"))
	must(t, err)
	released, err := goose.NewProvider(goose.DialectSQLite3, pool, migrations.Scripts)
	must(t, err)
	_, err = released.UpTo(ctx, 1)
	must(t, err)
	_, err = pool.Exec(`INSERT INTO states VALUES ('gitea:7#1', 'gitea:7', 1, 0, '{"Heard":["41"]}')`)
	must(t, err)
	must(t, pool.Close())

	db, err := Open(ctx, "", dir)
	must(t, err)
	defer func() { must(t, db.Close()) }()
	if state, err := db.State(ctx, "gitea:7#1"); err != nil || len(state.HandledComments) != 1 {
		t.Errorf("the state is %+v, %v", state, err)
	}
	testAccounts(t, db)
}

func testAccounts(t *testing.T, db *DB) {
	const id = 1 << 40
	for range 2 {
		must(t, db.SaveAccount(t.Context(), vcs.GitLab, id))
	}
	for _, forge := range []string{vcs.GitLab, vcs.Gitea} {
		if has, err := db.HasAccount(t.Context(), forge, id); err != nil || has != (forge == vcs.GitLab) {
			t.Errorf("%s has the account: %t, %v", forge, has, err)
		}
	}
}
