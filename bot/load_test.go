package bot

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// load is a server in a process of its own, and for each of its requests a delivery that asks for a review.
type load struct {
	*replicas
	reruns []forgetest.Delivery
}

func startLoad(b *testing.B, requests int) load {
	l := load{replicas: newBot(b, forgetest.Start(b, forgetest.GitHubApp)).startReplicas(1, queue.DefaultTiming)}
	repo := l.NewRepo(fleet)
	for range requests {
		mr := repo.Open(change{Files: brokenShop})
		mr.AwaitStatus(vcs.StateFailure)
		mr.Rerun()
	}
	l.settle()
	l.reruns = slices.DeleteFunc(l.Deliveries(), func(d forgetest.Delivery) bool {
		return d.Header.Get("X-GitHub-Event") != "check_run"
	})
	return l
}

func (l load) rerun(n int) {
	delivery := l.reruns[n%len(l.reruns)]
	delivery.Header = delivery.Header.Clone()
	delivery.Header.Set("X-GitHub-Delivery", fmt.Sprint(time.Now().UnixNano(), "-", n))
	if status := l.Redeliver(delivery); status != http.StatusAccepted {
		l.t.Errorf("delivery %d got %d", n, status)
	}
}

// BenchmarkWebhookBurst sends 1,000 deliveries at 100 a second, each of which starts a review.
func BenchmarkWebhookBurst(b *testing.B) {
	l := startLoad(b, 20)
	for b.Loop() {
		took := make([]time.Duration, 1000)
		var sending sync.WaitGroup
		start, reviews := time.Now(), l.metric("leadline_reviews_total")
		for n := range took {
			// Time counts from when a delivery was due, so that a slow sender hides nothing.
			due := start.Add(time.Duration(n) * 10 * time.Millisecond)
			time.Sleep(time.Until(due))
			sending.Go(func() {
				l.rerun(n)
				took[n] = time.Since(due)
			})
		}
		sending.Wait()
		slices.Sort(took)
		b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
		b.ReportMetric(l.metric("leadline_reviews_total")-reviews, "reviews-meanwhile")
	}
}

// BenchmarkThousandReviews reports the server's memory after 100 and after 1,000 reviews.
func BenchmarkThousandReviews(b *testing.B) {
	l := startLoad(b, 20)
	for b.Loop() {
		start := l.metric("leadline_reviews_total")
		for _, mark := range []float64{100, 1000} {
			for l.metric("leadline_reviews_total")-start < mark {
				for n := range l.reruns {
					l.rerun(n)
				}
				l.settle()
			}
			b.ReportMetric(l.metric("process_resident_memory_bytes")/(1<<20), fmt.Sprint("resident-MiB@", mark))
			b.ReportMetric(l.metric("go_memstats_next_gc_bytes")/(1<<20), fmt.Sprint("heap-goal-MiB@", mark))
			b.ReportMetric(l.metric("go_goroutines"), fmt.Sprint("goroutines@", mark))
			b.ReportMetric(l.metric("process_open_fds"), fmt.Sprint("files@", mark))
		}
	}
}
