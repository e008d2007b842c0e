package reference

import (
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func holding(t testing.TB, key, text string) *object.Object {
	o, err := object.New(map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{key: text}},
		object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestAddresses(t *testing.T) {
	for _, test := range []struct{ key, text, want string }{
		{"a", "http://db.shop.svc.cluster.local:80/x", "db shop 80 true"},
		{"a", "db-0.peers.shop.svc,db-1.other.shop.svc:1", "peers shop  true|other shop 1 true"},
		{"a", "postgres://me:pw@db.shop:5432/orders", "db shop 5432 false"},
		{"a", "url: 'http://db'", "db   false"},
		{"DB_HOST", "db:5432", "db  5432 false"},
		{"image", "db:5432", ""},
		{"a", "https://db.shop.example.test http://localhost:80", ""},
		{"a", "${APP}-rw.shop.svc {{ .a }}.shop.svc *.shop.svc db.shop.svc.example.test", ""},
		{"a", "# db.shop.svc", ""},
		{"no_proxy", "db.shop.svc", ""},
	} {
		var got []string
		for _, a := range Addresses(holding(t, test.key, test.text)) {
			got = append(got, fmt.Sprintf("%s %s %s %t", a.Name, a.Namespace, a.Port, a.Sure))
		}
		if strings.Join(got, "|") != test.want {
			t.Errorf("%s: got %q, want %q", test.text, got, test.want)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	f.Add("http://db.shop.svc.cluster.local:80/x")
	f.Fuzz(func(t *testing.T, text string) {
		for _, a := range Addresses(holding(t, "host", text)) {
			if a.Name == "" || !strings.Contains(text, a.Host) {
				t.Errorf("%q is not in the text", a.Host)
			}
		}
	})
}
