package gitlab

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tolerance is how far a signed delivery's timestamp may be from our clock.
const tolerance = 5 * time.Minute

// authentic accepts the secret in clear, or a signature made with it. The secret
// is the hook's secret token, or its signing token ("whsec_…").
func authentic(secret string, header http.Header, body []byte, now time.Time) bool {
	if secret == "" {
		return false
	}
	// Digests are compared so that the time taken does not tell the secret's length.
	want, got := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(header.Get("X-Gitlab-Token")))
	return hmac.Equal(want[:], got[:]) || signed(secret, header, body, now)
}

// signed checks a signature of the Standard Webhooks scheme.
func signed(secret string, header http.Header, body []byte, now time.Time) bool {
	encoded, isSigningToken := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !isSigningToken || err != nil || len(key) == 0 {
		return false
	}
	timestamp := header.Get("Webhook-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(header.Get("Webhook-Id") + "." + timestamp + "."))
	mac.Write(body)
	want := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return slices.ContainsFunc(strings.Fields(header.Get("Webhook-Signature")), func(signature string) bool {
		return hmac.Equal([]byte(signature), []byte(want))
	})
}
