package helm_test

import (
	"io"
	"log"
	"testing"
)

// TestMain silences Helm's warnings, as the program does.
func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	m.Run()
}
