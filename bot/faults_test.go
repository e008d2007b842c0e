package bot

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/deploy/testprogram/postgrestest"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

var (
	faultRequests = flag.Int("fault-requests", 4, "merge requests in TestNothingIsLost, each with ten events")
	faultSeed     = flag.Uint64("fault-seed", 1, "seed of TestNothingIsLost")
)

// TestNothingIsLost kills servers and breaks the forge while events arrive. At full size:
//
//	go test ./bot -run TestNothingIsLost -fault-requests 50 -timeout 1h
func TestNothingIsLost(t *testing.T) {
	t.Parallel()
	timing := queue.Timing{Lease: 4 * time.Second, Beat: 250 * time.Millisecond, Backoff: 100 * time.Millisecond}
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		newFaultRun(newBot(t, forgetest.Start(t, forgetest.GitLab)).startReplicas(1, timing)).run()
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		database := postgrestest.Start(t)
		b := newBot(t, forgetest.Start(t, forgetest.GitHubApp))
		b.settings.DatabaseURL = database
		newFaultRun(b.startReplicas(3, timing)).run()
	})
}

type faultRun struct {
	*replicas
	random   *rand.Rand
	repos    []*forgetest.Repo
	requests []*trackedRequest
	// checked counts the deliveries that are known to be acknowledged.
	checked, crashes int
}

type trackedRequest struct {
	*forgetest.MergeRequest
	faulty   bool
	commands []vcs.Comment
}

func newFaultRun(r *replicas) *faultRun {
	return &faultRun{
		replicas: r,
		random:   rand.New(rand.NewPCG(*faultSeed, 0)),
		repos:    []*forgetest.Repo{r.NewRepo(fleet), r.NewRepo(fleet)},
	}
}

func (s *faultRun) run() {
	for event := range *faultRequests * 10 {
		if s.random.IntN(3) == 0 {
			s.breakForge()
		}
		s.causeEvent(event)
		if s.random.IntN(12) == 0 {
			time.Sleep(time.Duration(s.random.IntN(500)) * time.Millisecond)
			s.crash(s.random.IntN(len(s.kills)))
			s.crashes++
		}
		s.resendUnacknowledged()
	}
	// The faults that are left over meet the work that is left over.
	for depth := s.metric("leadline_queue_depth"); depth > 0; depth = s.metric("leadline_queue_depth") {
		s.Eventually("the queue to shrink", func() bool { return s.metric("leadline_queue_depth") < depth })
	}
	s.settle()
	for _, mr := range s.requests {
		s.check(mr)
	}
	s.t.Logf("%d requests, %d deliveries, %d kills, %d retries",
		len(s.requests), len(s.Deliveries()), s.crashes, strings.Count(s.log.String(), "will try again"))
}

func (s *faultRun) breakForge() {
	faults := []forgetest.Fault{
		{Status: http.StatusBadGateway, Times: 4},
		{Path: "^/api/", RetryAfter: time.Second},
		{Method: http.MethodPost, Path: "/(comments|notes)$", Saved: true},
		{Method: http.MethodPost, Path: "/(reviews|discussions)$", Saved: true},
		{Method: http.MethodPost, Path: "/statuses/|/check-runs", Saved: true},
		{Path: `\.git/`, Status: http.StatusServiceUnavailable, Times: 2},
	}
	s.Inject(faults[s.random.IntN(len(faults))])
}

// causeEvent causes one event. A command cannot be caught up with, so its answer proves that the delivery was kept.
func (s *faultRun) causeEvent(event int) {
	faulty := s.random.IntN(2) == 0
	policy := map[bool]string{true: "always", false: "Always"}[faulty]
	content := files{shopFile: deployment("shop", policy) + fmt.Sprintf("# %d\n", event)}
	repo := s.repos[s.random.IntN(len(s.repos))]
	if event%5 == 0 && len(s.requests) < *faultRequests {
		s.requests = append(s.requests, &trackedRequest{
			MergeRequest: repo.Open(change{Files: content}), faulty: faulty,
		})
		return
	}
	switch mr, dice := s.requests[s.random.IntN(len(s.requests))], s.random.IntN(10); {
	case dice < 5:
		mr.Push(content)
		mr.faulty = faulty
	case dice < 8:
		command := []string{"/leadline help", "/leadline review"}[dice%2]
		mr.commands = append(mr.commands, mr.Comment(forgetest.Author, command))
	case dice < 9:
		sent := s.Deliveries()
		s.Redeliver(sent[s.random.IntN(len(sent))])
	default:
		repo.Commit("main", files{cartFile: fleet[cartFile] + fmt.Sprintf("# %d\n", event)})
	}
}

// resendUnacknowledged sends again what a dying server never answered, for which nothing was promised.
func (s *faultRun) resendUnacknowledged() {
	s.SendWebhooksTo(s.url + "/webhooks/" + s.Name) // GitLab pauses a hook that fails
	for _, delivery := range s.Deliveries()[s.checked:] {
		s.Eventually("an acknowledgement", func() bool {
			return delivery.Status/100 == 2 || s.Redeliver(delivery)/100 == 2
		})
		s.checked++
	}
}

func (s *faultRun) check(mr *trackedRequest) {
	number, threads := mr.Ref.Number, mr.Threads()
	want := map[bool]string{true: "1 blocking finding", false: "No findings in 1 changed object"}[mr.faulty]
	if status := mr.Status(); status.Description != want || (status.State == vcs.StateSuccess) == mr.faulty {
		s.t.Errorf("request %d has the status %+v, want %q", number, status, want)
	}
	wantText(s.t, s.summary(mr.MergeRequest), strings.ToLower(want))
	open := slices.ContainsFunc(threads, func(thread vcs.Thread) bool { return !thread.Resolved })
	if len(threads) > 1 || open != mr.faulty {
		s.t.Errorf("request %d, faulty: %t, has the threads %+v", number, mr.faulty, threads)
	}
	for _, command := range mr.commands {
		if answers := ownComments(mr.Comments(), fmt.Sprint("answer ", command.ID, " ")); len(answers) != 1 {
			s.t.Errorf("request %d has %d answers to comment %d", number, len(answers), command.ID)
		}
	}
}

// BenchmarkTakeover measures how long a review rests after kill -9 of its server.
func BenchmarkTakeover(b *testing.B) {
	source, server := startSlowSource(b), newBot(b, forgetest.Start(b, forgetest.GitHubApp))
	source.allow(&server.settings)
	r := server.startReplicas(1, queue.DefaultTiming)
	r.NewRepo(fleet).Open(change{Files: source.unit()})
	r.Eventually("the review to start", func() bool { return source.asked.Load() > 0 })
	for b.Loop() {
		asked := source.asked.Load()
		r.crash(0)
		r.Eventually("the review to start again", func() bool { return source.asked.Load() > asked })
	}
}
