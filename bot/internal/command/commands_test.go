package command

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualListsEveryCommand(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/bot.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range (Runner{}).table() {
		if !strings.Contains(string(manual), "| `/leadline "+row.verb) {
			t.Errorf("docs/bot.md has no row for %s", row.verb)
		}
	}
}
