package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// turn is a request for widgets by its continue token, and the answer.
type turn struct {
	token  string
	status int
	body   string
}

func page(token, next string, names ...string) turn {
	var items []string
	for _, name := range names {
		items = append(items, widget(name))
	}
	return turn{token, http.StatusOK, fmt.Sprintf(`{"apiVersion": "example.com/v1", "kind": "WidgetList", "metadata": {"continue": %q}, "items": [%s]}`, next, strings.Join(items, ","))}
}

func refusal(token string, status int, next string) turn {
	return turn{token, status, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "metadata": {"continue": %q}}`, status, next)}
}

// scripted stands in for an API server, as a real one cannot be made to throttle or expire on cue.
func scripted(t *testing.T, turns []turn) Source {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(turns) == 0 || r.Method != http.MethodGet || r.URL.Query().Get("continue") != turns[0].token || r.URL.Query().Get("limit") == "" {
			t.Errorf("unexpected %s %s", r.Method, r.URL)
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		answer := turns[0]
		turns = turns[1:]
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.status)
		_, _ = w.Write([]byte(answer.body))
	}))
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, "clusters: [{name: c, cluster: {server: %q}}]\ncontexts: [{name: staging, context: {cluster: c}}]\n", server.URL), 0o600))
	source, err := Connect(kubeconfig, "staging", "test")
	must(t, err)
	return source
}

func TestAListGivesEachObjectOnce(t *testing.T) {
	first := page("", "1", "a", "b")
	for name, turns := range map[string][]turn{
		"pages":                 {first, page("1", "", "c")},
		"throttled":             {first, refusal("1", http.StatusTooManyRequests, ""), page("1", "", "c")},
		"expired, with a token": {first, refusal("1", http.StatusGone, "2"), page("2", "", "c")},
		"expired, with none":    {first, refusal("1", http.StatusGone, ""), first, page("1", "", "c")},
	} {
		t.Run(name, func(t *testing.T) {
			if names, err := namesIn(t, scripted(t, turns), widgets); err != nil || !slices.Equal(names, []string{"a", "b", "c"}) {
				t.Errorf("got %v, %v", names, err)
			}
		})
	}
}

func TestAListThatIsNotWholeFails(t *testing.T) {
	for want, turns := range map[string][]turn{
		"forbidden": {refusal("", http.StatusForbidden, "")},
		"failed":    {page("", "1", "a"), refusal("1", http.StatusInternalServerError, "")},
		"them fail": slices.Repeat([]turn{refusal("", http.StatusGone, "")}, maxRestarts+1),
	} {
		if _, err := namesIn(t, scripted(t, turns), widgets); err == nil || errors.Is(err, errNotServed) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
