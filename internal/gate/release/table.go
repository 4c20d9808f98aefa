// Package release has the one table of OLM and OpenShift releases, and makes
// targets of it. docs/targets.md says where each fact comes from.
package release

import "github.com/catalog-audit/catalog-audit/internal/gate"

// The preflight's engines, each named for the first release of OLM v1 that has it.
var (
	engine1_10 = engine{"1.10", gate.Engine{}}
	engine1_9  = engine{"1.9", gate.Engine{NoOneOfCheck: true}}
	engine1_5  = engine{"1.5", gate.Engine{NoOneOfCheck: true, NoPatternCheck: true, SharedPaths: true}}
	engine1_4  = engine{"1.4", gate.Engine{NoOneOfCheck: true, NoPatternCheck: true, SharedPaths: true, Unforgiving: true, ItemsAttached: true, NoEnumAdditions: true}}
	engine1_3  = engine{"1.3", gate.Engine{NoOneOfCheck: true, NoPatternCheck: true, SharedPaths: true, Unforgiving: true, Literal: true}}
	engine1_0  = engine{"1.0", gate.Engine{NoOneOfCheck: true, NoPatternCheck: true, SharedPaths: true, Unforgiving: true, Literal: true, ItemsAttached: true}}
)

type engine struct {
	name string
	gate.Engine
}

// oneSecret is the limit while OLM v1 keeps a Helm release in a single Secret.
const oneSecret = 1 << 20

// v1 is a release of OLM v1, upstream's or OpenShift's.
type v1 struct {
	engine engine
	gate.V1Release
}

// but derives a release from r: it has the named preflight engine, and otherwise differs from r as change says.
func (r v1) but(e engine, change func(*gate.V1Release)) v1 {
	r.engine = e
	change(&r.V1Release)
	return r
}

// The releases of OLM v1, each told by how it differs from a later one.
var (
	v1_11 = v1{engine: engine1_10}
	v1_10 = v1_11.but(engine1_10, func(r *gate.V1Release) { r.UsesAccount, r.NoOperatorNamespace = true, true })
	v1_9  = v1{engine1_9, v1_10.V1Release}
	v1_8  = v1_9.but(engine1_5, func(r *gate.V1Release) { r.MaxReleaseBytes, r.WatchesOneNamespace = oneSecret, true })
	v1_6  = v1_8.but(engine1_5, func(r *gate.V1Release) { r.WatchesOneNamespace, r.NoTieBreak = false, true })
	v1_5  = v1_6.but(engine1_5, func(r *gate.V1Release) {
		r.NoWebhooks, r.UnsupportedKinds = true, []string{"PodMonitor"}
		r.NoModeMessage = "do not support targeting all namespaces"
	})
	v1_4 = v1{engine1_4, v1_5.V1Release}
	v1_3 = v1{engine1_3, v1_5.V1Release}
	v1_0 = v1_3.but(engine1_0, func(r *gate.V1Release) {
		r.Templates, r.UnsupportedKinds = true, []string{"ConsolePlugin", "NetworkPolicy", "PodMonitor"}
	})

	// OpenShift's own, where they equal none of those.
	v1In4_22 = v1_9.but(engine1_9, func(r *gate.V1Release) { r.MaxReleaseBytes = oneSecret })
	v1In4_19 = v1_5.but(engine1_5, func(r *gate.V1Release) { r.UnsupportedKinds = []string{"ConsolePlugin", "PodMonitor"} })
	v1In4_18 = v1{engine1_3, v1In4_19.V1Release}
)

type upstreamRow struct {
	name string
	v1
}

// upstream lists the releases of operator-controller, oldest first.
var upstream = []upstreamRow{
	{"v1.0", v1_0}, {"v1.1", v1_0}, {"v1.2", v1_0}, {"v1.3", v1_3}, {"v1.4", v1_4}, {"v1.5", v1_5},
	{"v1.6", v1_6}, {"v1.7", v1_6}, {"v1.8", v1_8}, {"v1.9", v1_9}, {"v1.10", v1_10}, {"v1.11", v1_11},
}

// The ways in which OpenShift's classic OLM has differed from the newest.
var (
	oneSchema       = gate.V0Release{OneSchema: true, UnsupportedKinds: []string{"ConsolePlugin"}}
	noConsolePlugin = gate.V0Release{UnsupportedKinds: []string{"ConsolePlugin"}}
)

type openShiftRow struct {
	name, kube string
	v0         gate.V0Release
	v1         *v1 // nil where it is not generally available
}

// openShift lists the releases of OpenShift, oldest first, each as at its latest z-stream.
var openShift = []openShiftRow{
	{"4.12", "1.25", oneSchema, nil},
	{"4.13", "1.26", oneSchema, nil},
	{"4.14", "1.27", oneSchema, nil},
	{"4.15", "1.28", noConsolePlugin, nil},
	{"4.16", "1.29", noConsolePlugin, nil},
	{"4.17", "1.30", noConsolePlugin, nil},
	{"4.18", "1.31", noConsolePlugin, &v1In4_18},
	{"4.19", "1.32", noConsolePlugin, &v1In4_19},
	{"4.20", "1.33", gate.V0Release{}, &v1_5},
	{"4.21", "1.34", gate.V0Release{}, &v1_6},
	{"4.22", "1.35", gate.V0Release{}, &v1In4_22},
	{"4.23", "1.36", gate.V0Release{}, &v1_10},
	{"5.0", "1.36", gate.V0Release{}, &v1_10},
}

// secondNames holds the releases of OpenShift that are another one under a second name.
var secondNames = map[string]string{"4.23": "5.0"}

// openShiftGroups are served by every release above, with its default capabilities.
var openShiftGroups = []string{
	"apps.openshift.io", "authorization.openshift.io", "build.openshift.io", "config.openshift.io", "console.openshift.io",
	"image.openshift.io", "monitoring.coreos.com", "oauth.openshift.io", "operator.openshift.io", "operators.coreos.com",
	"project.openshift.io", "quota.openshift.io", "route.openshift.io", "security.openshift.io", "template.openshift.io",
	"user.openshift.io",
}
