package promises

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// serverSays is in every refusal of the server, as a webhook's message with an object's value would be.
const serverSays = "conversion webhook refused " + marker

// apiServer serves a dump page by page. It stands in for a real one, which cannot fail one request on cue.
type apiServer struct {
	kubeconfig string
	pageSize   int
	// lists holds the objects by path, and apis the group versions that are served.
	lists map[string]map[string]*unstructured.Unstructured
	apis  []string

	mu sync.Mutex
	// asked has the requests of a run. The one that is named by failing gets the status.
	asked   []string
	failing string
	status  int
}

func (t *trial) serve(dump []byte, apis ...string) *apiServer {
	var all unstructured.UnstructuredList
	t.must(all.UnmarshalJSON(dump))
	s := &apiServer{pageSize: 1 + t.IntN(2), lists: map[string]map[string]*unstructured.Unstructured{}, apis: apis}
	s.apis = append(s.apis, "apiextensions.k8s.io/v1", "example.com/v1", "example.com/v1alpha1")
	for _, item := range all.Items {
		path := "/apis/" + item.GetAPIVersion() + "/" + strings.ToLower(item.GetKind()) + "s"
		if s.lists[path] == nil {
			s.lists[path], s.apis = map[string]*unstructured.Unstructured{}, append(s.apis, item.GetAPIVersion())
		}
		s.lists[path][item.GetNamespace()+"/"+item.GetName()] = &item
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.kubeconfig = t.write(fmt.Appendf(nil, "current-context: c\nclusters: [{name: c, cluster: {server: %q}}]\ncontexts: [{name: c, context: {cluster: c}}]\n", server.URL))
	return s
}

// fail begins a run, and returns the requests of the last one.
func (s *apiServer) fail(request string, status int) (asked []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked, s.asked, s.failing, s.status = s.asked, nil, request, status
	return slices.Sorted(slices.Values(asked))
}

// refusal numbers a request that is repeated, and gives 0 unless it is to fail.
func (s *apiServer) refusal(r *http.Request) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := r.URL.Path + "?" + r.URL.Query().Get("continue")
	for slices.Contains(s.asked, request) {
		request += " again"
	}
	s.asked = append(s.asked, request)
	if request != s.failing {
		return 0
	}
	return s.status
}

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := s.refusal(r), s.answer(r)
	if status == 0 && body == nil {
		status = http.StatusNotFound
	}
	if status != 0 {
		body = metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(status), Message: serverSays}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(status, http.StatusOK))
	_ = json.NewEncoder(w).Encode(body)
}

func (s *apiServer) answer(r *http.Request) any {
	switch r.URL.Path {
	case "/version":
		return map[string]string{"gitVersion": "v1.31.2"}
	case "/apis":
		var groups metav1.APIGroupList
		for _, api := range s.apis {
			parsed, _ := schema.ParseGroupVersion(api)
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: parsed.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: api}}})
		}
		return groups
	}
	if !slices.ContainsFunc(s.apis, func(api string) bool { return strings.HasPrefix(r.URL.Path, "/apis/"+api+"/") }) {
		return nil
	}
	page, objects := &unstructured.UnstructuredList{}, s.lists[r.URL.Path]
	page.SetAPIVersion("v1")
	page.SetKind("List")
	start, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	for _, key := range slices.Sorted(maps.Keys(objects))[start:min(start+s.pageSize, len(objects))] {
		page.Items = append(page.Items, *objects[key])
	}
	if start+s.pageSize < len(objects) {
		page.SetContinue(strconv.Itoa(start + s.pageSize))
	}
	return page
}
