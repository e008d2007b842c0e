package embedded

import (
	"os/exec"
	"testing"
)

func TestShellAgreesWithBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Log("there is no bash, so only the table is checked")
	}
	for script, isBroken := range map[string]bool{
		"while true; sleep 1; done":          true,
		"if [ -f a ]; then echo a":           true,
		"for f in *; do echo $f; done; done": true,
		`echo "a`:                            true,
		"echo $(date":                        true,
		"while true; do sleep 1; done":       false,
		"cat <<EOF\nnever closed":            false,
		"echo $((echo a); echo b)":           false,
		"echo ${A:-b} $(NAME) <(ls)":         false,
		"case $1 in a) ;; esac":              false,
	} {
		if err := Parse(Shell, script); (err != nil) != isBroken {
			t.Errorf("%q: got %v", script, err)
		}
		if bash != "" && (exec.Command(bash, "-n", "-c", script).Run() != nil) != isBroken {
			t.Errorf("%q: bash disagrees", script)
		}
	}
}
