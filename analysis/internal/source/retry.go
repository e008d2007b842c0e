package source

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

// A server that is down is soon given up on.
const (
	retries   = 2
	retryWait = 200 * time.Millisecond
)

var outagePolicy = &retry.GenericPolicy{
	Retryable: func(response *http.Response, err error) (bool, error) {
		if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
			return true, nil
		}
		return retry.DefaultPredicate(response, err)
	},
	Backoff:  retry.ExponentialBackoff(retryWait, 2, 0.1),
	MaxWait:  5 * time.Second,
	MaxRetry: retries,
}

// A server that limits its rate, and does not say for how long, gets about half a minute.
const rateLimitRetries = 6

var rateLimitBackoff = retry.ExponentialBackoff(500*time.Millisecond, 2, 0.1)

// retryPolicy waits out a rate limit, if that ends before the deadline. A zero deadline is none.
type retryPolicy struct{ deadline time.Time }

// Retry implements retry.Policy. A negative wait gives up.
func (p retryPolicy) Retry(attempt int, response *http.Response, err error) (time.Duration, error) {
	if err != nil || response.StatusCode != http.StatusTooManyRequests {
		return outagePolicy.Retry(attempt, response, err)
	}
	wait := retryAfter(response.Header)
	if wait <= 0 {
		wait = rateLimitBackoff(attempt, nil)
	}
	if attempt >= rateLimitRetries || !p.deadline.IsZero() && wait >= time.Until(p.deadline) {
		return -1, nil
	}
	return wait, nil
}

// retryAfter reads a number of seconds or a date. It is 0 if there is neither.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	// A number that is too large gives the largest.
	seconds, _ := strconv.ParseInt(text, 10, 32)
	return time.Duration(seconds) * time.Second
}

// retryTransport gives each request the policy for its own deadline.
type retryTransport struct{ next http.RoundTripper }

func (t retryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	deadline, _ := request.Context().Deadline()
	policy := func() retry.Policy { return retryPolicy{deadline} }
	return (&retry.Transport{Base: t.next, Policy: policy}).RoundTrip(request)
}
