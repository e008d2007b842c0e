package unit

import (
	"fmt"
	"testing"
)

type unregistered struct{ stopping }

func TestASpecThatNoWorkerCouldReadIsRefusedAtOnce(t *testing.T) {
	if _, err := Encode(stopping{}); err != nil {
		t.Error(err)
	}
	if _, err := Encode(unregistered{}); fmt.Sprint(err) != "spec type unit.unregistered is not registered" {
		t.Errorf("got %v", err)
	}
}
