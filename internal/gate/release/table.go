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

// upstream lists the releases of operator-controller, oldest first.
var upstream = []struct {
	name string
	v1
}{
	{"v1.0", v1{engine1_0, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"v1.1", v1{engine1_0, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"v1.2", v1{engine1_0, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"v1.3", v1{engine1_3, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"v1.4", v1{engine1_4, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"v1.5", v1{engine1_5, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"v1.6", v1{engine1_5, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, MaxReleaseBytes: oneSecret}}},
	{"v1.7", v1{engine1_5, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, MaxReleaseBytes: oneSecret}}},
	{"v1.8", v1{engine1_5, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, MaxReleaseBytes: oneSecret, WatchesOneNamespace: true}}},
	{"v1.9", v1{engine1_9, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true}}},
	{"v1.10", v1{engine1_10, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true}}},
	{"v1.11", v1{engine1_10, gate.V1Release{}}},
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
	{"4.18", "1.31", noConsolePlugin, &v1{engine1_3, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"4.19", "1.32", noConsolePlugin, &v1{engine1_5, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"4.20", "1.33", gate.V0Release{}, &v1{engine1_5, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, NoWebhooks: true, MaxReleaseBytes: oneSecret}}},
	{"4.21", "1.34", gate.V0Release{}, &v1{engine1_5, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, MaxReleaseBytes: oneSecret}}},
	{"4.22", "1.35", gate.V0Release{}, &v1{engine1_9, gate.V1Release{UsesAccount: true, NoOperatorNamespace: true, MaxReleaseBytes: oneSecret}}},
}

// openShiftGroups are served by every release above, with its default capabilities.
var openShiftGroups = []string{
	"apps.openshift.io", "authorization.openshift.io", "build.openshift.io", "config.openshift.io", "console.openshift.io",
	"image.openshift.io", "monitoring.coreos.com", "oauth.openshift.io", "operator.openshift.io", "operators.coreos.com",
	"project.openshift.io", "quota.openshift.io", "route.openshift.io", "security.openshift.io", "template.openshift.io",
	"user.openshift.io",
}
