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
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	initdb, postgres := testprogram.Need(t, "initdb"), testprogram.Need(t, "postgres")
	// t.TempDir is closed to other users, and can be too long for a socket's name.
	dir, err := os.MkdirTemp("", "postgres")
	must(err)
	t.Cleanup(func() { must(os.RemoveAll(dir)) })
	var as syscall.SysProcAttr
	if os.Geteuid() == 0 {
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(os.Chown(dir, nobody, nobody))
	}
	var log bytes.Buffer
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.Stderr = dir, &as, &log
		return cmd
	}
	if err := command(initdb, "--no-sync", "--auth=trust", "--username=leadline", "--encoding=UTF8", "--no-locale").Run(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, &log)
	}
	server := command(postgres, "-k", dir, "-c", "listen_addresses=", "-c", "fsync=off")
	must(server.Start())
	t.Cleanup(func() {
		must(server.Process.Signal(syscall.SIGINT))
		if err := server.Wait(); err != nil {
			t.Errorf("postgres: %v\n%s", err, &log)
		}
	})

	address := "postgres://leadline@/postgres?host=" + url.QueryEscape(dir)
	db, err := sql.Open("pgx", address)
	must(err)
	for deadline := time.Now().Add(time.Minute); db.Ping() != nil && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	must(db.Ping())
	must(db.Close())
	return address
}
