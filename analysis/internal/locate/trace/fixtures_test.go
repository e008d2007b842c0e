package trace

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/controllers"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render"
	"github.com/leadline-bot/leadline/config"
)

const origin = "https://git.example.test/acme/gitops.git"

// repository is a rendered tree with its tracer.
type repository struct {
	*Tracer
	objects []*object.Object
}

// rendered discovers and renders the files of a txtar archive. Every unit must render.
func rendered(t *testing.T, archive string) repository {
	t.Helper()
	limits := config.Limits{}.WithDefaults()
	graph, err := discover.All(t.Context(), unittest.Tree(archive), discover.Options{
		Renderer:    render.New(render.Options{Limits: limits}),
		Scans:       scan.OpenCache("", "", discover.Marks(controllers.All)),
		Controllers: controllers.All,
		Limits:      limits,
		Self:        discover.Self{Origins: []string{origin}},
	})
	if err != nil {
		t.Fatalf("discovering the fixture: %v", err)
	}
	r := repository{Tracer: New(discover.Revision{Graph: graph})}
	for _, node := range graph.Nodes() {
		if stop := node.Rendered().Stop; stop != nil {
			t.Fatalf("rendering %s: %v", node.ID, stop)
		}
		r.objects = append(r.objects, node.Rendered().Objects...)
	}
	return r
}

// subject finds a field that is written as "KIND KEY/KEY/POSITION/KEY", in the only object of that kind.
func (r repository) subject(t *testing.T, name string) model.Subject {
	t.Helper()
	kind, steps, _ := strings.Cut(name, " ")
	var nodes []object.Node
	for _, o := range r.objects {
		if o.Kind == kind {
			nodes = append(nodes, o.Root())
		}
	}
	if len(nodes) != 1 {
		t.Fatalf("the fixture renders %d objects of the kind %s", len(nodes), kind)
	}
	node := nodes[0]
	for _, step := range strings.FieldsFunc(steps, func(r rune) bool { return r == '/' }) {
		if index, err := strconv.Atoi(step); err == nil {
			node = node.Items()[index]
		} else {
			node = node.Get(step)
		}
	}
	return model.Field(node)
}

var roleNames = map[Role]string{Source: "source", Relay: "relay", Guess: "guess", Near: "near"}

// expect compares a trail with spots that are written as "ROLE FILE | LINE'S TEXT", and "| lacks PATH" if it applies.
func (r repository) expect(t *testing.T, trail Trail, want ...string) {
	t.Helper()
	var got []string
	for _, spot := range trail {
		line := strings.TrimSpace(r.File(spot.Path).Line(spot.Line))
		text := fmt.Sprintf("%s %s | %s", roleNames[spot.Role], spot.Path, line)
		if len(spot.Missing) > 0 {
			text += " | lacks " + spot.Missing.String()
		}
		got = append(got, strings.TrimSuffix(text, " | "))
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("the trail differs (-want +got):\n%s", difference)
	}
}

// traceTest is a rendered field with the trail that it should have.
type traceTest struct {
	name, field string
	want        []string
}

func (r repository) run(t *testing.T, tests []traceTest) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { r.expect(t, r.Trace(r.subject(t, test.field)), test.want...) })
	}
}

// deployment is the body of a manifest, and container the path of its container.
const (
	deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 1
  minReadySeconds: 5
  paused: false
  revisionHistoryLimit: 3
  template:
    spec:
      containers:
        - name: proxy
          image: proxy:1
        - name: shop
          image: shop:1
          workingDir: /srv
          ports:
            - containerPort: 80
              protocol: TCP
            - containerPort: 53
              protocol: TCP
`
	container = "Deployment spec/template/spec/containers/0"
)
