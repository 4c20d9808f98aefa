// Package lifecycle says which versions of Kubernetes serve an API.
package lifecycle

import (
	_ "embed" // for the table
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
)

// State is whether a version of Kubernetes serves an API.
type State int

// The states.
const (
	Served State = iota
	// Optional is served only where it was installed or switched on.
	Optional
	// Removed was served by an earlier Kubernetes.
	Removed
	// Absent came in a later Kubernetes, or never.
	Absent
)

// table is written from k8s.io/api by this package's test. To link all of that
// module would make the program larger and slower to start.
//
//go:embed table.txt
var table string

// span is the minor version of Kubernetes that introduced an API, and the one that removed it. Zero is none.
type span struct{ introduced, removed uint }

type index struct {
	spans  map[schema.GroupVersionKind]span
	groups map[string]bool
}

var builtIn = sync.OnceValue(func() index {
	all := index{map[schema.GroupVersionKind]span{}, map[string]bool{}}
	for line := range strings.Lines(table + unlisted) {
		var apiVersion, kind string
		var s span
		if _, err := fmt.Sscan(line, &apiVersion, &kind, &s.introduced, &s.removed); err != nil {
			panic(err) // the table is a constant
		}
		api := schema.FromAPIVersionAndKind(apiVersion, kind)
		all.spans[api], all.groups[api.Group] = s, true
	}
	return all
})

// unlisted are the APIs that k8s.io/api has deleted, or never held.
const unlisted = `apiregistration.k8s.io/v1 APIService 10 0
apiregistration.k8s.io/v1beta1 APIService 7 22
autoscaling/v2beta1 HorizontalPodAutoscaler 8 25
autoscaling/v2beta2 HorizontalPodAutoscaler 12 26
extensions/v1beta1 PodSecurityPolicy 2 16
policy/v1beta1 PodSecurityPolicy 10 25
`

// Of gives an API's state on a version of Kubernetes. Unless that is Served, it adds a clause that says why.
func Of(api schema.GroupVersionKind, kube kubeversion.Version) (State, string) {
	s, known := builtIn().spans[api]
	switch {
	case !builtIn().groups[api.Group]:
		return Optional, "which not every cluster serves"
	case known && s.removed != 0 && kube.Minor() >= s.removed:
		return Removed, fmt.Sprintf("which Kubernetes 1.%d removed", s.removed)
	case known && kube.Minor() < s.introduced:
		return Absent, fmt.Sprintf("which came only with Kubernetes 1.%d", s.introduced)
	case strings.Contains(api.Version, "alpha"):
		return Optional, "which is off by default"
	case known:
		return Served, ""
	case kube.Minor() > kubeversion.Current:
		return Optional, "which this program does not know"
	}
	return Absent, "where Kubernetes has no such kind"
}
