package gitlab

import (
	"net/http"
	"testing"
	"time"
)

func TestASigningToken(t *testing.T) {
	const token, body = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=", `{"ok":true}`
	sent := time.Unix(1700000000, 0)
	for name, test := range map[string]struct {
		token, id, body string
		now             time.Time
		want            bool
	}{
		"as sent":      {token, "id-1", body, sent.Add(time.Minute), true},
		"replayed":     {token, "id-1", body, sent.Add(time.Hour), false},
		"another id":   {token, "id-2", body, sent, false},
		"another body": {token, "id-1", `{}`, sent, false},
		"an empty key": {"whsec_", "id-1", body, sent, false},
	} {
		header := http.Header{
			"Webhook-Id": {test.id}, "Webhook-Timestamp": {"1700000000"},
			"Webhook-Signature": {"v1,b2xk v1,mMGIOLViEpWGYU3AQKKrY/huFHPGcm7OfzcWc90L8YA="},
		}
		if got := authentic(test.token, header, []byte(test.body), test.now); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
