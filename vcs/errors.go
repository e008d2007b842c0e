package vcs

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Match these with errors.Is.
var (
	// ErrSignature is a delivery that is not from the forge. Answer 401.
	ErrSignature = errors.New("the webhook's signature does not match the configured secret")
	// ErrPayload is an authentic delivery that cannot be decoded. Answer 2xx all
	// the same, because GitLab switches off a hook that fails.
	ErrPayload = errors.New("the webhook's payload cannot be read")

	// ErrNotFound is also the answer for what the credentials may not see.
	ErrNotFound = errors.New("not found")
	// ErrUnauthorized means that the forge does not accept the credentials.
	ErrUnauthorized = errors.New("the credentials were refused")
	// ErrForbidden means that the credentials lack a right, as a read-only token does.
	ErrForbidden = errors.New("the credentials lack the right to do this")
	// ErrInvalid means that the forge refused what was sent.
	ErrInvalid = errors.New("the forge refused the request")
	// ErrUnsupported means that this server or these credentials can never do this.
	ErrUnsupported = errors.New("the forge does not support this")
	// ErrStale means that the forge's head of the merge request is another commit.
	ErrStale = errors.New("the merge request is at another commit")
)

// Error is a failed call to a forge.
type Error struct {
	// Status is the HTTP status, or 0 when no answer came.
	Status  int
	Message string
	// Wait is how long a rate limit lasts, and 0 for any other failure.
	Wait time.Duration
	// Partial tells that the rate limit holds only for calls like this one.
	Partial bool
	// Err is why no answer came.
	Err error
}

func (e *Error) Error() string {
	switch {
	case e.Err != nil:
		return e.Err.Error()
	case e.Wait > 0:
		return fmt.Sprintf("rate limited for %s", e.Wait.Round(time.Second))
	}
	return fmt.Sprintf("%d %s", e.Status, e.Message)
}

// Unwrap returns the cause, or the sentinel that the status stands for.
func (e *Error) Unwrap() error {
	if e.Err != nil || e.Wait > 0 {
		return e.Err
	}
	return statusErrors[e.Status]
}

var statusErrors = map[int]error{
	http.StatusUnauthorized:          ErrUnauthorized,
	http.StatusForbidden:             ErrForbidden,
	http.StatusNotFound:              ErrNotFound,
	http.StatusGone:                  ErrNotFound,
	http.StatusBadRequest:            ErrInvalid,
	http.StatusUnprocessableEntity:   ErrInvalid,
	http.StatusRequestEntityTooLarge: ErrInvalid,
}

// Retryable reports whether err is an outage, a conflict or a rate limit, and for
// a rate limit how long to wait. A write that failed in this way may have been saved.
func Retryable(err error) (wait time.Duration, ok bool) {
	var e *Error
	if !errors.As(err, &e) {
		return 0, false
	}
	return e.Wait, e.Wait > 0 || e.Status == 0 || e.Status == http.StatusConflict || e.Status >= 500
}
