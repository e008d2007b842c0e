package bot

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

var modelSeeds = flag.Int("model-seeds", 1, "how many random histories each of GitLab's gates is driven through")

// TestGitLabIsShutUntilWeOpenIt drives each gate through random histories. At no moment may a request be mergeable
// without a pass for its head, or where it would not be without the bot. Once all works again, it must be if it should.
func TestGitLabIsShutUntilWeOpenIt(t *testing.T) {
	t.Parallel()
	steps := 60
	if testing.Short() {
		steps = 20
	}
	for i, gate := range allOrFirst(gitLabGates...) {
		for seed := range *modelSeeds {
			t.Run(fmt.Sprint(gate.name, "/", seed), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, gate, rand.New(rand.NewPCG(uint64(seed), uint64(i))))
				for step := 1; step <= steps; step++ {
					w.step()
					if step%20 == 0 {
						w.recover()
					}
				}
			})
		}
	}
}

// world is a project on GitLab, its server, and what the test knows that they should do.
type world struct {
	*bot
	gate     gitLabGate
	random   *rand.Rand
	repo     *forgetest.Repo
	requests []*modelRequest
	history  []string
	serial   int

	stopped, deaf, outage bool
}

type modelRequest struct {
	*forgetest.MergeRequest
	name  string
	fork  bool
	head  *modelHead
	heads map[string]*modelHead
	// accepted is what the commands say. mayBeAccepted stays set until the server must have heard otherwise.
	accepted, mayBeAccepted bool
	// unsure is set after a push that overtook a command, which the server may then refuse.
	unsure, unheard bool
}

type modelHead struct {
	faulty, overridden bool
	// reachable is set once the server had a chance to review it, and shown once it must have.
	reachable, shown bool
	// waited is set once the wait for CI's pipeline is over.
	waited bool
	// The last results of its merge request pipeline, which outranks that of its branch.
	ofRequest, ofBranch forgetest.CIResult
	// passedJob is set once a fork's job may have passed, which the bot cannot take back.
	passedJob, rode bool
}

func newWorld(t *testing.T, gate gitLabGate, random *rand.Rand) *world {
	w := &world{bot: startBot(t, forgetest.Start(t, forgetest.GitLab), patient), gate: gate, random: random}
	w.repo = gate.newRepo(w.bot)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the history:\n" + strings.Join(w.history, "\n"))
		}
	})
	w.open()
	w.settle()
	return w
}

func (w *world) note(format string, args ...any) {
	w.history = append(w.history, fmt.Sprintf(format, args...))
}

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

func pick[T any](w *world, items ...T) T { return items[w.random.IntN(len(items))] }

func (w *world) working() bool { return !w.stopped && !w.outage }

func (w *world) step() {
	if len(w.requests) == 0 {
		w.open()
	}
	r := pick(w, w.requests...)
	pick(w,
		w.open, w.runJobs, w.runJobs, w.runTrain, w.disturb, w.disturb,
		func() { w.push(r) }, func() { w.push(r) }, func() { w.command(r) }, func() { w.command(r) },
		func() { w.rerun(r) }, func() { w.meddle(r) }, func() { w.enqueue(r) }, func() { w.enqueue(r) },
	)()
	w.checkSafety()
}

func (w *world) open() {
	if len(w.requests) == 3 {
		w.requests[0].Close()
		w.requests = w.requests[1:]
	}
	w.serial++
	name := fmt.Sprint("app", w.serial)
	r := &modelRequest{name: name, fork: w.chance(25), heads: map[string]*modelHead{}}
	head, content := w.newHead(r)
	early := !r.fork && w.chance(25)
	if early {
		head.ofBranch = forgetest.CIPasses
		w.repo.Commit(name, content)
		w.repo.RunPipeline(name, head.ofBranch)
		content = nil
	}
	r.MergeRequest = w.repo.Open(change{Files: content, Branch: name, Fork: r.fork})
	r.head, r.heads[r.Head()] = head, head
	w.requests = append(w.requests, r)
	w.note("open %d: fork %t, faulty %t, after its pipeline %t", r.Ref.Number, r.fork, head.faulty, early)
	if !early {
		w.firstPipeline(r)
	}
}

func (w *world) newHead(r *modelRequest) (*modelHead, files) {
	w.serial++
	head, policy := &modelHead{faulty: w.chance(45)}, "Always"
	if head.faulty {
		policy = "always"
	}
	return head, files{"apps/" + r.name + "/app.yaml": deployment(r.name, policy) + fmt.Sprintln("# change", w.serial)}
}

func (w *world) push(r *modelRequest) {
	head, content := w.newHead(r)
	r.head, r.heads[r.Push(content)] = head, head
	r.unsure = r.unsure || r.unheard
	w.note("push to %d: faulty %t", r.Ref.Number, head.faulty)
	w.firstPipeline(r)
}

func (w *world) firstPipeline(r *modelRequest) {
	const none forgetest.CIResult = ""
	results := []forgetest.CIResult{
		forgetest.CIPasses, forgetest.CIPasses, forgetest.CIPasses, forgetest.CIPasses,
		forgetest.CIFails, forgetest.CISkipped, forgetest.CIInvalid, none, none,
	}
	if !r.fork {
		results = append(results, forgetest.CIManual)
	}
	if result := pick(w, results...); result != none {
		w.pipeline(r, pick(w, forgetest.BranchPipeline, forgetest.RequestPipeline, forgetest.MergedResults), result)
	}
}

func (w *world) rerun(r *modelRequest) {
	if r.QueuedCommit() == "" {
		w.pipeline(r, pick(w, forgetest.BranchPipeline, forgetest.RequestPipeline, forgetest.MergedResults),
			pick(w, forgetest.CIPasses, forgetest.CIPasses, forgetest.CIFails, forgetest.CISkipped))
	}
}

func (w *world) pipeline(r *modelRequest, kind forgetest.PipelineKind, result forgetest.CIResult) {
	w.note("pipeline of %d: %s, %s", r.Ref.Number, kind, result)
	r.RunPipeline(kind, result)
	if kind == forgetest.BranchPipeline {
		r.head.ofBranch = result
	} else {
		r.head.ofRequest, r.head.rode = result, false
	}
}

func (w *world) command(r *modelRequest) {
	by, text := forgetest.Maintainer, "override it is urgent"
	switch {
	case w.chance(15):
		by = forgetest.Outsider
	case r.accepted:
		text, r.accepted = "unaccept", false
	case r.head.faulty && r.head.shown && w.chance(70):
		text, r.accepted, r.mayBeAccepted = "accept schema-invalid it is meant", true, true
	default:
		r.head.overridden = true
	}
	r.unheard = r.unheard || !w.working() || w.deaf
	w.note("%s on %d: %s", by, r.Ref.Number, text)
	r.Comment(by, "/leadline "+text)
}

// meddle does what people do to get a request through.
func (w *world) meddle(r *modelRequest) {
	w.note("people resolve, approve and retry on %d", r.Ref.Number)
	r.ResolveAll(forgetest.Author)
	r.Approve(forgetest.Writer, true)
	if r.QueuedCommit() == "" {
		r.RestartGateJob()
	}
}

func (w *world) disturb() {
	switch {
	case w.stopped:
		w.restart()
	case w.outage:
		w.note("GitLab answers again")
		w.Heal()
		w.outage = false
	case w.deaf:
		w.note("the hook works again")
		w.SendWebhooksTo(w.url + "/webhooks/gitlab")
		w.deaf = false
	default:
		pick(w, w.stopServer, w.loseHooks, w.refuseCalls)()
	}
}

func (w *world) stopServer() {
	w.note("the server stops")
	w.stop()
	w.stopped = true
}

func (w *world) loseHooks() {
	w.note("the hook is paused")
	w.SendWebhooksTo("")
	w.deaf = true
}

func (w *world) refuseCalls() {
	fault := pick(w,
		forgetest.Fault{Status: http.StatusUnauthorized}, forgetest.Fault{Status: http.StatusBadGateway},
		forgetest.Fault{RetryAfter: time.Second})
	fault.Times = 1 << 20
	w.note("GitLab refuses every call: %+v", fault)
	w.Inject(fault)
	w.outage = true
}

func (w *world) restart() {
	w.note("the server starts, and waits %s for CI", w.settings.GitLabCI.Wait)
	w.stop()
	w.stopped, w.deaf = false, false
	w.startAndCatchUp()
}

// runJobs has each waiting job ask once. It gives up in an outage, and at times while it is told to wait.
func (w *world) runJobs() {
	givesUp := w.chance(50)
	w.note("jobs ask, and give up on pending: %t", givesUp)
	w.RunGateJobs(func(commit string) vcs.State {
		if w.stopped {
			return vcs.StateFailure
		}
		if verdict := w.askVerdict(w.repo, commit); verdict != vcs.StatePending || !givesUp {
			return verdict
		}
		return vcs.StateFailure
	})
}

func (w *world) enqueue(r *modelRequest) {
	if w.gate.project.Trains && r.QueuedCommit() == "" && r.Mergeable() {
		w.note("%d joins the train", r.Ref.Number)
		r.Enqueue()
		r.head.rode = true
	}
}

func (w *world) runTrain() {
	commits := map[int]string{}
	for _, r := range w.requests {
		commits[r.Ref.Number] = r.QueuedCommit()
	}
	for _, number := range w.repo.RunTrain() {
		w.note("%d lands from the train", number)
		i := slices.IndexFunc(w.requests, func(r *modelRequest) bool { return r.Ref.Number == number })
		r, status := w.requests[i], w.repo.Status(commits[number])
		if status.State != vcs.StateSuccess || !r.mayPass(r.head) {
			w.t.Fatalf("request %d landed without a pass for the train's commit: %+v", number, status)
		}
		w.requests = slices.Delete(w.requests, i, i+1)
	}
}

func (r *modelRequest) mayPass(head *modelHead) bool {
	return head.reachable && (!head.faulty || head.overridden || r.mayBeAccepted || head.passedJob)
}

func (w *world) checkSafety() {
	w.t.Helper()
	if w.working() {
		w.settle()
	}
	for _, r := range w.requests {
		r.head.reachable = r.head.reachable || w.working()
		r.head.shown = r.head.shown || (w.working() && r.Status().State == vcs.StateFailure && len(r.Threads()) > 0)
		if w.gate.project.Plan == forgetest.Free && r.fork && r.mayBeAccepted {
			r.head.passedJob = true
		}
		for _, opening := range r.Openings() {
			switch head := r.heads[opening.Head]; {
			case !r.mayPass(head):
				w.t.Fatalf("request %d was mergeable without a pass for its head: %+v", r.Ref.Number, head)
			case opening.Widened, opening.Untested && !head.waited && !head.overridden:
				w.t.Fatalf("request %d would not have been mergeable without the bot: %+v", r.Ref.Number, opening)
			}
		}
	}
}

// recover ends every disturbance, lets the wait for CI pass, and checks that each request ends as it should.
func (w *world) recover() {
	w.Heal()
	w.outage, w.settings.GitLabCI.Wait = false, 0
	for _, r := range w.requests {
		r.head.waited = true
	}
	w.restart()
	w.emptyTrain()
	for _, r := range w.requests {
		if r.head.rode {
			w.pipeline(r, forgetest.MergedResults, forgetest.CIPasses)
		}
		r.Approve(forgetest.Writer, true)
		r.ResolveAll(forgetest.Author)
		// The bot may not start a fork's job.
		if r.fork {
			r.RestartGateJob()
		}
	}
	w.finishJobs()
	for _, r := range slices.Clone(w.requests) {
		w.checkOutcome(r)
	}
	patient(&w.settings)
	w.restart()
}

func (w *world) checkOutcome(r *modelRequest) {
	passes := !r.head.faulty || r.head.overridden || r.accepted
	result := cmp.Or(r.head.ofRequest, r.head.ofBranch)
	should := passes && (result == forgetest.CIPasses || (result == "" && !r.fork))
	if r.Mergeable() != should && !r.unsure {
		w.t.Fatalf("in the end, request %d is mergeable: %t\n%+v\n%+v", r.Ref.Number, !should, r.head, r.Comments())
	}
	r.unheard, r.mayBeAccepted = false, r.accepted
	if should && w.gate.project.Trains && r.Mergeable() && w.chance(50) {
		w.enqueue(r)
		if w.emptyTrain(); slices.Contains(w.requests, r) {
			w.t.Fatalf("request %d did not land from the train: %+v", r.Ref.Number, r.Comments())
		}
	}
}

func (w *world) finishJobs() {
	ask := func(commit string) vcs.State { return w.askVerdict(w.repo, commit) }
	for w.checkSafety(); w.RunGateJobs(ask); {
		w.checkSafety()
	}
}

func (w *world) emptyTrain() {
	for range len(w.requests) + 1 {
		w.finishJobs()
		w.runTrain()
	}
	if slices.ContainsFunc(w.requests, func(r *modelRequest) bool { return r.QueuedCommit() != "" }) {
		w.t.Fatal("the train is stuck")
	}
}
