package yamledit

import (
	"errors"
	"flag"
	"log"
	"testing"
)

// TestMain seeds the property tests. The flags of the command line still win.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
