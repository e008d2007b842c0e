// Package metrics holds the server's Prometheus metrics.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/bot/internal/recovery"
	"github.com/leadline-bot/leadline/bot/internal/store"
	"github.com/leadline-bot/leadline/vcs"
)

// Metrics are one server's metrics. No label names a repository or a person.
type Metrics struct {
	Webhooks, Reviews, Findings, Acceptances, Commands *prometheus.CounterVec
	TokenExpiry                                        *prometheus.GaugeVec

	registry                         *prometheus.Registry
	renders, forgeCalls, forgeErrors *prometheus.CounterVec
	quota                            *prometheus.GaugeVec
	stages                           *prometheus.HistogramVec
}

// New returns the metrics of a server whose queue has these lanes.
func New(db *store.DB, lanes []string, logger *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		backlog{db, lanes, logger},
	)
	in := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return in.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		registry: registry,
		Webhooks: counter("leadline_webhooks_total", "Deliveries, by what became of them.", "forge", "outcome"),
		Reviews:  counter("leadline_reviews_total", "Finished reviews, and attempts that failed.", "verdict"),
		Findings: counter("leadline_findings_total",
			"Findings, counted in each review that has them.", "rule", "severity"),
		Acceptances: counter("leadline_acceptances_total", "Findings that someone accepted.", "rule"),
		Commands:    counter("leadline_commands_total", "Slash commands.", "command", "outcome"),
		renders: counter("leadline_renders_total",
			"Units needed by reviews, by whether the cache had them.", "cache"),
		forgeCalls: counter("leadline_forge_requests_total", "Requests to a forge's API.", "forge"),
		forgeErrors: counter("leadline_forge_errors_total",
			"Requests that failed. Status 0 means no answer.", "forge", "status"),
		quota: in.NewGaugeVec(prometheus.GaugeOpts{
			Name: "leadline_forge_quota_remaining",
			Help: "Requests left before the rate limit, as last told.",
		}, []string{"forge"}),
		TokenExpiry: in.NewGaugeVec(prometheus.GaugeOpts{
			Name: "leadline_forge_token_expiry_timestamp_seconds",
			Help: "When the bot's token expires, if it does.",
		}, []string{"forge"}),
		stages: in.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "leadline_stage_seconds",
			Help:    "Time spent in each stage of a review.",
			Buckets: prometheus.ExponentialBuckets(0.01, 3, 11),
		}, []string{"stage"}),
	}
}

// Handler serves the metrics, and while the database is down all that do not need it.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// ForgeCall counts a request to a forge.
func (m *Metrics) ForgeCall(call vcs.Call) {
	m.forgeCalls.WithLabelValues(call.Forge).Inc()
	if call.Status == 0 || call.Status >= http.StatusBadRequest {
		m.forgeErrors.WithLabelValues(call.Forge, strconv.Itoa(call.Status)).Inc()
	}
	if call.Remaining >= 0 {
		m.quota.WithLabelValues(call.Forge).Set(float64(call.Remaining))
	}
}

// Stage records that a stage ran from start until now.
func (m *Metrics) Stage(name string, start time.Time) {
	m.stages.WithLabelValues(name).Observe(time.Since(start).Seconds())
}

// Follow returns a function that records a review's progress, and one to call when the review has ended.
func (m *Metrics) Follow() (progress func(analysis.Progress), done func()) {
	var last analysis.Progress
	since, spent := time.Now(), map[string]time.Duration{}
	progress = func(now analysis.Progress) {
		spent[last.Stage] += time.Since(since)
		if now.Rendered < last.Rendered || now.Cached < last.Cached {
			// The review of the merge counts from zero again.
			last = analysis.Progress{}
		}
		m.renders.WithLabelValues("miss").Add(float64(now.Rendered - last.Rendered))
		m.renders.WithLabelValues("hit").Add(float64(now.Cached - last.Cached))
		last, since = now, time.Now()
	}
	return progress, func() {
		progress(last)
		delete(spent, "")
		for stage, took := range spent {
			m.stages.WithLabelValues(stage).Observe(took.Seconds())
		}
	}
}

// backlog reads the queue's depth and age from the database, which all replicas share.
type backlog struct {
	db     *store.DB
	lanes  []string
	logger *slog.Logger
}

var (
	depth = prometheus.NewDesc("leadline_queue_depth", "Work that waits or runs.", []string{"lane"}, nil)
	age   = prometheus.NewDesc("leadline_queue_oldest_seconds",
		"Age of the oldest work that waits or runs.", []string{"lane"}, nil)
)

func (backlog) Describe(out chan<- *prometheus.Desc) {
	out <- depth
	out <- age
}

// Collect runs in a goroutine of the registry's, where net/http would not recover a panic.
func (b backlog) Collect(out chan<- prometheus.Metric) {
	defer recovery.Recover(b.logger, "reading the queue's depth", nil)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	backlogs, err := b.db.Backlogs(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(depth, err)
		return
	}
	for _, lane := range b.lanes {
		total, oldest := 0, time.Duration(0)
		for _, backlog := range backlogs {
			if backlog.Lane == lane {
				total, oldest = backlog.Total, backlog.Age
			}
		}
		out <- prometheus.MustNewConstMetric(depth, prometheus.GaugeValue, float64(total), lane)
		out <- prometheus.MustNewConstMetric(age, prometheus.GaugeValue, oldest.Seconds(), lane)
	}
}
