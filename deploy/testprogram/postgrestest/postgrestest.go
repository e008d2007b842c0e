// Package postgrestest runs a real PostgreSQL for a test.
//
// The package serves leadline's own tests, and its names may change in any release.
package postgrestest

import (
	"bytes"
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver

	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// nobody runs PostgreSQL where tests run as root, which it refuses.
const nobody = 65534

// Start returns the address of an empty database, on a socket in a folder of its own.
func Start(t testing.TB) string {
	t.Helper()
	initdb, postgres := testprogram.Need(t, "initdb"), testprogram.Need(t, "postgres")
	// t.TempDir is closed to other users, and can be too long for a socket's name.
	dir, err := os.MkdirTemp("", "postgres")
	testprogram.Must(t, err)
	t.Cleanup(func() { testprogram.Must(t, os.RemoveAll(dir)) })
	var as syscall.SysProcAttr
	if os.Geteuid() == 0 {
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		testprogram.Must(t, os.Chown(dir, nobody, nobody))
	}
	var log bytes.Buffer
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.Stderr = dir, &as, &log
		return cmd
	}
	create := command(initdb, "--no-sync", "--auth=trust", "--username=leadline", "--encoding=UTF8", "--no-locale")
	if err := create.Run(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, &log)
	}
	server := command(postgres, "-k", dir, "-c", "listen_addresses=", "-c", "fsync=off")
	testprogram.Must(t, server.Start())
	t.Cleanup(func() {
		testprogram.Must(t, server.Process.Signal(syscall.SIGINT))
		if err := server.Wait(); err != nil {
			t.Errorf("postgres: %v\n%s", err, &log)
		}
	})

	address := "postgres://leadline@/postgres?host=" + url.QueryEscape(dir)
	db, err := sql.Open("pgx", address)
	testprogram.Must(t, err)
	for deadline := time.Now().Add(time.Minute); db.Ping() != nil && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	testprogram.Must(t, db.Ping())
	testprogram.Must(t, db.Close())
	return address
}
