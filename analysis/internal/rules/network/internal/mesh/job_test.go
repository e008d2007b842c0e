package mesh

import (
	"slices"
	"strings"
	"testing"
)

func TestScriptsEnrol(t *testing.T) {
	for script, want := range map[string]string{
		`kubectl label ns a b LABEL --overwrite`:                                           "a b",
		`kubectl --context prod label --overwrite namespace/a LABEL`:                       "a",
		`for n in $FROM_ENV; do kubectl label ns "$n" LABEL; done`:                         "x y",
		`L=a,b; for n in ${L//,/ }; do kubectl label ns $n LABEL; done`:                    "a b",
		`A=(a); A+=(b); for n in "${A[@]}"; do kubectl label ns $n LABEL; done`:            "a b",
		`join() { local n=$1; kubectl label ns "$n" LABEL; }; join a; join b`:              "a b",
		"while read -r n; do kubectl label ns $n LABEL; done <<END\na\nb\nEND":             "a b",
		`printf '%s\n' a b | while read n; do kubectl label ns $n LABEL; done`:             "a b",
		`if kubectl get ns a; then kubectl label ns a istio-injection- LABEL; fi`:          "a",
		`kubectl label ns ${TARGET:-a} team-{b,c} LABEL`:                                   "a team-b team-c",
		`IFS=, read -ra A <<< a,b; for n in "${A[@]}"; do kubectl label ns $n LABEL; done`: "a b",
		`for n in $(echo a,b | tr , ' '); do kubectl label ns $n LABEL; done`:              "a b",
		`echo a b | xargs -n1 -I{} kubectl label ns {} LABEL`:                              "a b",
		`kubectl label ns --all LABEL`:                                                     everyNamespace,

		`# kubectl label ns a LABEL`:                                     "",
		`echo kubectl label ns a LABEL`:                                  "",
		`unused() { kubectl label ns a LABEL; }`:                         "",
		`kubectl label pod a LABEL`:                                      "",
		`kubectl label ns a istio.io/dataplane-mode-`:                    "",
		`kubectl label ns a LABEL --dry-run=client`:                      "",
		`kubectl get ns -l LABEL`:                                        "",
		`for n in $(kubectl get ns); do kubectl label ns $n LABEL; done`: "",

		// These would never end, or fill the memory, if they were run.
		`again() { again; again; }; again`:                    "",
		`a=x; grow() { a=$a$a; grow; }; grow`:                 "",
		`for i in {1..9999999999}; do :; done`:                "",
		`echo ` + strings.Repeat("{,}", 60):                   "",
		`a=xxxxxxxxxx; ` + strings.Repeat(`a=${a//x/$a};`, 9): "",
	} {
		var got []string
		env := map[string]string{"FROM_ENV": "x y"}
		for _, command := range commandsOf(strings.ReplaceAll(script, "LABEL", modeLabel+"=ambient"), env) {
			got = append(got, enrolledBy(command)...)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s\nenrols %q, want %q", script, got, want)
		}
	}
}
