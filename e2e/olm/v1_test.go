package olm

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var controller = flag.String("controller", "../../bin/operator-controller", "OLM v1's program, which make controller builds")

// runningV1 is the release of OLM v1 that runs here. With its support for
// webhooks switched on it stands in for withWebhooks, which has the same preflight.
const runningV1, withWebhooks = "v1.5", "v1.7"

// installV1 puts OLM v1 on the cluster, with a catalog. The controller starts when an extension is asked for.
func installV1(t *testing.T, on *cluster.Cluster, release string, c catalog) *cluster.V1 {
	t.Helper()
	v1, err := on.InstallV1(t, cluster.V1Options{Program: *controller, Webhooks: release == withWebhooks})
	must(t, err)
	must(t, v1.Serve(t.Context(), sourceName, c.served()))
	return v1
}

// compareV1 requires the program's verdict of OLM v1, and returns OLM's. It returns none where OLM v1 cannot be asked.
// The function audit has the program judge for a release of OLM.
func (u upgrade) compareV1(t *testing.T, on *cluster.Cluster, audit func(olm string) *audited) result.Verdict {
	t.Helper()
	release := runningV1
	if u.needsWebhooks() {
		release = withWebhooks
	}
	a := audit(release)
	// The later release takes a few bundles that the running one refuses, and words some refusals otherwise.
	if release == withWebhooks && u.hasCause(audit(runningV1), rule.ObstacleKind, rule.ObstacleInstallModes) {
		release, a = runningV1, audit(runningV1)
	}
	edge := a.edge(t, u.from, u.to)
	switch {
	case edge.Hypothetical:
		return u.untried(t, "OLM v1 cannot install the source")
	case release == withWebhooks && u.hasCause(a, rule.ObstacleConversionModes, rule.ObstacleWebhookRule):
		return u.untried(t, "the running release of OLM v1 lacks this check of webhooks")
	}
	meaning := result.Platform{OLM: release, PreflightOff: u.preflightOff}.Interpreter(a.Findings).Meaning(edge)
	if u.installer == nil {
		meaning = withAllRights(meaning)
	}
	if meaning.Verdict == result.Conditional && hasRule(meaning.Reasons, string(rule.PassesByChance)) {
		return u.untried(t, "the preflight passes by chance")
	}
	seen := u.underV1(t, on, release)
	if u.optional && seen.verdict == result.Unknown {
		return u.untried(t, seen.whyUntried())
	}
	if u.optional && meaning.Verdict == result.Conditional && seen.verdict == result.Accepted && seen.untried {
		return u.untried(t, "the cluster on which it would fail could not be set up")
	}
	seen.require(t, "v1", meaning.Verdict, meaning.Reasons)
	return seen.verdict
}

// withAllRights is an edge's meaning for an installing account that may do anything.
func withAllRights(m result.Meaning) result.Meaning {
	m.Reasons = filter(m.Reasons, func(f *result.Finding) bool { return f.Rule != string(rule.InstallerLacksRights) })
	if m.Verdict == result.Conditional && len(m.Reasons) == 0 {
		m.Verdict = result.Accepted
	}
	return m
}

// auditor has the program check a fixture's package.
func (u upgrade) auditor(t *testing.T, on *cluster.Cluster) func(olm string) *audited {
	return func(olm string) *audited { return u.audit(t, on, olm) }
}

// allBundles lists the bundles that any cluster of the upgrade runs.
func (u upgrade) allBundles() []string {
	return slices.Concat(slices.Concat(u.histories...), slices.Concat(u.neighbours...), []string{u.from, u.to})
}

func (u upgrade) needsWebhooks() bool {
	return slices.ContainsFunc(u.allBundles(), func(name string) bool { return len(u.manifests(name).CSV.Spec.WebhookDefinitions) > 0 })
}

// hasCause reports whether OLM v1 cannot install the new bundle, for one of the causes.
func (u upgrade) hasCause(a *audited, causes ...rule.Cause) bool {
	return slices.ContainsFunc(a.Edges, func(e result.Edge) bool {
		return e.From == u.from && e.To == u.to && slices.ContainsFunc(a.Meaning(&e).Findings, func(f *result.Finding) bool {
			return slices.ContainsFunc(causes, func(cause rule.Cause) bool { return slices.Equal(f.New, rule.Fact(cause)) })
		})
	})
}

// underV1 has OLM v1 take the upgrade. The bundles before it are installed with the preflight off.
func (u upgrade) underV1(t *testing.T, c *cluster.Cluster, release string) outcome {
	t.Helper()
	_, settings := u.settings()
	return u.observe(t, c, settings, func(s setting) error {
		path := slices.Concat(s.history, []string{u.from, u.to})
		v1 := installV1(t, c, release, u.stepwise(slices.Concat(path, s.neighbours)...))
		for _, name := range s.neighbours {
			if err := u.step(t, newExtension(t, v1, u.bundle(name).Package, nil), name, true); err != nil {
				return fmt.Errorf("%w: %s: %w", errNoStart, name, err)
			}
		}
		extension := newExtension(t, v1, u.bundle(u.to).Package, s.installer)
		for _, name := range path[:len(path)-1] {
			if err := u.step(t, extension, name, true); err != nil {
				return fmt.Errorf("%w: %s: %w", errNoStart, name, err)
			}
		}
		s.markStored(t, c)
		return u.step(t, extension, u.to, u.preflightOff)
	})
}

// newExtension gives the installing account all rights, unless some are named.
func newExtension(t *testing.T, v1 *cluster.V1, pkg string, rights []rbacv1.PolicyRule) *cluster.Extension {
	t.Helper()
	if rights == nil {
		rights = cluster.AllRights
	}
	extension, err := v1.NewExtension(t.Context(), pkg, rights)
	must(t, err)
	return extension
}

// step moves an extension to a bundle of a stepwise catalog.
func (u upgrade) step(t *testing.T, e *cluster.Extension, name string, preflightOff bool) error {
	t.Helper()
	e.Overcome = nil
	installed, err := e.Ask(t.Context(), cluster.Wish{Channels: []string{u.channelOf(name)}, PreflightOff: preflightOff})
	for _, failure := range e.Overcome {
		u.tally.note(t, "retried: OLM v1 failed once, and then succeeded", failure)
	}
	if err == nil && installed != name {
		t.Fatalf("OLM v1 has installed %s, and was asked for %s", installed, name)
	}
	return err
}

// stepwise holds only the named bundles, each in a channel of its own, where it replaces the one of its package
// before it. A pinned version would not do, as it cannot tell apart bundles that differ only in build metadata.
func (c catalog) stepwise(names ...string) catalog {
	cut := c.narrowed(names...)
	cut = cut.keeping(func(pkg string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return c.bundle(name).Package == pkg })
	})
	chains := cut.Channels
	cut.Channels = nil
	for _, chain := range chains {
		for _, entry := range chain.Entries {
			cut.Channels = append(cut.Channels, declcfg.Channel{Schema: chain.Schema, Package: chain.Package, Name: c.channelOf(entry.Name), Entries: []declcfg.ChannelEntry{entry}})
		}
	}
	return cut
}

func (c catalog) channelOf(name string) string {
	return fmt.Sprint("step-", slices.IndexFunc(c.Bundles, func(b declcfg.Bundle) bool { return b.Name == name }))
}
