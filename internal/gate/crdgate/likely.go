package crdgate

import (
	"fmt"
	"maps"
	"slices"
	"unique"

	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// suspect is a finding for which an object could fail classic OLM's validation.
type suspect struct {
	*entry
	// version is the one under which the object would fail.
	version string
	// change is the cause, if it is one change to that version.
	change *impact.Case
	// writtenAs is set if the cause is that objects come from this other version.
	writtenAs string
}

func (p *pair) suspect(f found, s suspect) {
	if f.gates.OLMv0.Stops() {
		s.entry = f.entry
		p.suspects = append(p.suspects, s)
	}
}

// weighSuspects finds the suspects that are likely: those that stop classic OLM on any cluster
// where the operator is really used. It records in r why each is likely.
func (p *pair) weighSuspects(examples []byte, handle unique.Handle[string], r *exampleResult) {
	defer p.failOnPanic(&r.err)
	if r.likely == nil {
		r.likely = map[*entry]string{}
	}
	maps.Copy(r.likely, p.likely.Get(examplesKey{p, handle}, func() map[*entry]string {
		likely := map[*entry]string{}
		failing := p.prover.FailingAsStored(p.old.Classic().CRD, p.next.Classic(), examples)
		for _, s := range p.suspects {
			if why := p.whyLikely(s, failing, examples); why != "" {
				likely[s.entry] = why
			}
		}
		return likely
	}))
}

func (p *pair) whyLikely(s suspect, failing []witness.StoredExample, examples []byte) string {
	kind, share := p.old.Classic().Head().Spec.Names.Kind, p.share(s)
	if share == impact.All {
		return fmt.Sprintf("every existing %s fails", kind)
	}
	if i := slices.IndexFunc(failing, func(ex witness.StoredExample) bool { return p.explains(s, ex) }); i >= 0 {
		return fmt.Sprintf("the old bundle's own example %q fails", failing[i].Name)
	}
	// Where the bundle shows nothing of how it is used, the smallest object stands in for its examples.
	if share == impact.Minimal && !p.prover.HasExamples(examples) {
		return fmt.Sprintf("every %s that sets only what was required fails, and the old bundle has no examples", kind)
	}
	return ""
}

func (p *pair) share(s suspect) impact.Share {
	old, next := p.old.Classic(), p.next.Classic()
	if s.change != nil {
		return impact.Failing(*s.change)
	}
	if s.writtenAs == "" || s.writtenAs != old.Storage() {
		return impact.Some
	}
	// Every object passes through the storage version, and is then pruned to the one that is listed.
	for _, change := range schemadiff.Diff(old.Version(s.writtenAs).Schema, next.Version(s.version).Schema) {
		c := impact.Case{Old: old.CRD, New: next, OldVersion: s.writtenAs, NewVersion: s.version, Change: change}
		if change.Kind == schemadiff.RequiredAdded && impact.Failing(c) == impact.All && old.Version(s.version).Schema.At(change.Path[:len(change.Path)-1]) != nil {
			return impact.All
		}
	}
	return impact.Some
}

// explains reports whether a suspect is why an example fails.
func (p *pair) explains(s suspect, ex witness.StoredExample) bool {
	switch {
	case s.version != ex.ListedAs:
		return false
	case s.change != nil:
		return p.prover.FailsFor(ex, &s.change.Change)
	case s.writtenAs == "":
		return true
	}
	byChange := slices.ContainsFunc(p.suspects, func(other suspect) bool { return other.change != nil && p.explains(other, ex) })
	return (s.writtenAs == ex.WrittenAs || s.writtenAs == p.old.Classic().Storage()) && (ex.FailedBefore || !byChange)
}

// overridesWith adds to the pair's overrides those for its likely findings.
func (p *pair) overridesWith(likely map[*entry]string) []result.Override {
	if len(likely) == 0 {
		return p.overrides
	}
	overrides := slices.Clone(p.overrides)
	for _, f := range p.found {
		if likely[f.entry] == "" {
			continue
		}
		overrides = slices.DeleteFunc(overrides, func(o result.Override) bool { return o.Finding == f.finding.ID })
		overrides = append(overrides, result.Override{Finding: f.finding.ID, Gates: f.gates, Likely: likely[f.entry]})
	}
	return overrides
}
