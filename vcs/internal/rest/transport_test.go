package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

func call(t *testing.T, method string, handler http.HandlerFunc) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	req, err := http.NewRequestWithContext(t.Context(), method, server.URL+"/start", nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Private-Token", "the-token")
	transport := NewTransport(vcs.GitLab, nil, nil)
	resp, err := transport.Client(transport).Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func TestRateLimitsAreToldFromRefusals(t *testing.T) {
	reset := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	for name, test := range map[string]struct {
		status  int
		header  map[string]string
		message string
		want    time.Duration
	}{
		"a spent quota": {
			403, map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}, "", time.Hour,
		},
		"GitLab's headers": {
			429, map[string]string{"RateLimit-Remaining": "0", "RateLimit-Reset": reset}, "", time.Hour,
		},
		"a secondary limit":   {403, nil, "You have exceeded a secondary rate limit", time.Minute},
		"no word of how long": {429, nil, "", time.Minute},
		"a hasty comment":     {422, nil, "was submitted too quickly", time.Minute},
		"a missing right": {
			403, map[string]string{"X-RateLimit-Remaining": "9", "X-RateLimit-Reset": reset}, "Forbidden", 0,
		},
	} {
		err := call(t, http.MethodGet, func(w http.ResponseWriter, _ *http.Request) {
			for key, value := range test.header {
				w.Header().Set(key, value)
			}
			http.Error(w, `{"message":"`+test.message+`"}`, test.status)
		})
		if wait, retry := vcs.Retryable(err); wait.Round(time.Minute) != test.want || retry != (test.want > 0) {
			t.Errorf("%s: wait %s, retry %v", name, wait, retry)
		}
	}
}

func TestRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the token left the forge")
	}))
	defer other.Close()
	for _, test := range []struct {
		method, to string
		followed   bool
	}{
		{http.MethodGet, "/renamed", true},
		{http.MethodPost, "/renamed", false},
		{http.MethodGet, other.URL, false},
	} {
		err := call(t, test.method, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/start" {
				http.Redirect(w, r, test.to, http.StatusMovedPermanently)
			}
		})
		if (err == nil) != test.followed {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestARefusalNeverRepeatsTheToken(t *testing.T) {
	err := call(t, http.MethodGet, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message":"access token does not exist [sha: the-token]"}`, http.StatusUnauthorized)
	})
	if err == nil || strings.Contains(err.Error(), "the-token") || !strings.Contains(err.Error(), "does not exist") {
		t.Errorf("got %v", err)
	}
}
