// Package install judges an upgrade at the two install gates: everything but
// CRD validation that stops classic OLM, or OLM v1, and that files can show.
package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/base/gzipsize"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Result is the judgement of one upgrade.
type Result struct {
	// Gates holds the install gates. One is empty if too little is known for it to judge.
	Gates result.Gates
	// Findings have their IDs. Do not modify them.
	Findings []result.Finding
}

// Checker judges upgrades for one target, and looks at each bundle once. It is
// safe for concurrent use.
type Checker struct {
	target gate.Target
	alone  memo.Table[*Bundle, findings]
	*Memory
}

// Memory holds what is the same for every target. The zero value is ready to use.
type Memory struct {
	parts      memo.Table[crd.Piece, gzipsize.Part]
	exactBytes memo.Table[string, int] // by the digests of a bundle's CRDs
	operators  memo.Table[*v1alpha1.ClusterServiceVersionSpec, *operator]
	gains      gains
	installers installers
	badCRDs    memo.Table[schema.Digest, bool] // whether each fails as a template
	dnsNames   memo.Table[string, bool]        // whether each bundle name is a lowercase DNS name
}

// NewChecker returns a Checker that has seen nothing.
func NewChecker(target gate.Target) *Checker { return new(Memory).Checker(target) }

// Checker returns one that shares the memory with those for other targets.
func (m *Memory) Checker(target gate.Target) *Checker { return &Checker{target: target, Memory: m} }

// Check judges the upgrade of an installation to a bundle.
func (c *Checker) Check(old gate.Installation, next *Bundle) Result {
	found := slices.Clip(c.ofBundle(next))
	c.minKubeRaised(&found, old, next)
	newFaults(&found, old, next)
	found = append(found, c.Images(old.Spec, next)...)
	if next.Content != nil && !old.OnlyCRDs {
		unchangedName(&found, old, next)
		frozenFields(&found, old, next)
		c.droppedModes(&found, old, next)
		c.optionalAPIs(&found, old, next)
		c.removedBeneath(&found, old)
		c.installerRights(&found, old, next)
		c.willItStart(&found, old, next)
		c.untracked(&found, old, next)
		return Result{found.gates().Merge(under(gate.Both, result.Accepted)), found}
	}
	// What stops OLM v1 matters only if OLM v1 can run the old bundle, and that is not known here.
	found = slices.Clone(found)
	for i := range found {
		found[i].Gates.InstallV1 = ""
	}
	return Result{found.gates(), found}
}

// Obstacle gives a reason why OLM v1 cannot install a bundle, so that no cluster
// with OLM v1 upgrades from it. It is empty if none is known.
func (c *Checker) Obstacle(source *Bundle) string {
	if source.Content == nil {
		return ""
	}
	for _, f := range c.ofBundle(source) {
		if f.Gates.InstallV1 == result.Rejected {
			return strings.TrimPrefix(f.Message, cannotInstall)
		}
	}
	if !c.target.Kube.ServesV1beta1() && slices.ContainsFunc(source.CRDs, func(def *crd.CRD) bool { return def.Origin().V1beta1 }) {
		return "it has a CRD in apiextensions v1beta1, which Kubernetes 1.22 removed"
	}
	return ""
}

// ofBundle lists the findings that hold whatever is installed.
func (c *Checker) ofBundle(b *Bundle) findings {
	return c.alone.Get(b, func() findings {
		var found findings
		c.minKube(&found, b)
		if b.Content != nil {
			c.obstacles(&found, b)
			c.kinds(&found, b)
			c.serviceNames(&found, b)
			c.removedAPIs(&found, b)
			c.sizes(&found, b)
			annotations(&found, b)
			csvUnusable(&found, b)
			describedVersions(&found, b)
			webhooks(&found, b)
			conversionServices(&found, b)
		}
		return found
	})
}

type findings []result.Finding

// add leaves out a finding that is there already.
func (all *findings) add(id rule.OfBundle, f result.Finding) {
	f = rule.Finding(id, f)
	f.ID = rule.HashOf(&f).ID()
	if !slices.ContainsFunc(*all, func(other result.Finding) bool { return other.ID == f.ID }) {
		*all = append(*all, f)
	}
}

func (all findings) gates() result.Gates {
	var gates result.Gates
	for i := range all {
		gates = gates.Merge(all[i].Gates)
	}
	return gates
}

// under gives a verdict at the install gate of each OLM named.
func under(olms gate.OLMs, v result.Verdict) result.Gates {
	var gates result.Gates
	if olms != gate.V1 {
		gates.InstallV0 = v
	}
	if olms != gate.V0 {
		gates.InstallV1 = v
	}
	return gates
}

// common is the OLMs that a and b both name, if there are any.
func common(a, b gate.OLMs) (gate.OLMs, bool) {
	return max(a, b), a == b || a == gate.Both || b == gate.Both
}

// reports quotes what each of the OLMs says, as that is what people search for.
func reports(olms gate.OLMs, v0, v1 string) []string {
	var quotes []string
	if olms != gate.V1 {
		quotes = append(quotes, "Classic OLM reports: "+v0)
	}
	if olms != gate.V0 {
		quotes = append(quotes, "OLM v1 reports: "+v1)
	}
	return quotes
}

// stopsV0 is a finding that rejects the upgrade under classic OLM alone.
func stopsV0(fact, message, reported string) result.Finding {
	return result.Finding{New: rule.Fact(fact), Message: message, Gates: under(gate.V0, result.Rejected), Detail: reports(gate.V0, reported, "")}
}

// stopsBoth is a finding that rejects the upgrade under either OLM, as the API server refuses an object.
func stopsBoth(fact, message, refusal string) result.Finding {
	return result.Finding{
		New: rule.Fact(fact), Message: message, Gates: under(gate.Both, result.Rejected),
		Detail: reports(gate.Both, "install strategy failed ... "+refusal, refusal),
	}
}

func nameOf(o gate.Object) string {
	if o.Name == "" {
		return "a " + o.Kind
	}
	return fmt.Sprintf("%s %s", o.Kind, o.Name)
}
