package review

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/labels"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

func TestOnlyThePageItselfIsAnsweredAndNoFileIsServed(t *testing.T) {
	model, err := modelfile.Read("../../../config/toy_model.yaml")
	if err != nil {
		t.Fatal(err)
	}
	secret := filepath.Join(t.TempDir(), "secret.csv")
	if err := os.WriteFile(secret, []byte("time,vx\n0,1\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	library, err := New(Config{Model: model, Labels: labels.File(secret + ".yaml"), Hosts: []string{"desk"}})
	if err != nil {
		t.Fatal(err)
	}
	const page = "http://127.0.0.1:8734"
	for _, c := range []struct {
		method, url, header, body string
		want                      int
	}{
		{"GET", page + "/", "", "", http.StatusOK},
		{"GET", page + "/", "Sec-Fetch-Site: cross-site", "", http.StatusOK}, // a colleague's link
		{"GET", "http://localhost/api/state", "", "", http.StatusOK},
		{"GET", "http://[::1]:1/api/state", "", "", http.StatusOK},
		{"GET", "http://Desk:1/api/state", "", "", http.StatusOK},
		{"GET", "http://other.example/api/state", "", "", http.StatusForbidden},
		{"GET", page + "/api/state", "Sec-Fetch-Site: same-site", "", http.StatusForbidden},
		{"POST", page + "/api/update", "Origin: http://other.example", "", http.StatusForbidden},
		{"POST", page + "/api/label", "Origin: null", "", http.StatusForbidden},
		{"GET", page + secret, "", "", http.StatusNotFound},
		{"GET", page + "/server.go", "", "", http.StatusNotFound},
		{"GET", page + "/api/window?from=0&to=1&run=" + secret, "", "", http.StatusNotFound},
		{"POST", page + "/api/label", "", `{"run": "` + secret + `"}`, http.StatusNotFound},
		{"POST", page + "/api/label", "", `{"run": "` + strings.Repeat("a", mostBytes) + `"}`, http.StatusBadRequest},
		{"POST", page + "/api/update", "Origin: " + page, "", http.StatusOK},
		{"POST", page + "/api/update", "", "", http.StatusConflict},
	} {
		request, answer := httptest.NewRequest(c.method, c.url, strings.NewReader(c.body)), httptest.NewRecorder()
		if name, value, found := strings.Cut(c.header, ": "); found {
			request.Header.Set(name, value)
		}
		if library.Handler().ServeHTTP(answer, request); answer.Code != c.want {
			t.Errorf("%s %s with %q: got %d, want %d", c.method, c.url, c.header, answer.Code, c.want)
		}
	}
}
