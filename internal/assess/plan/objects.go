package plan

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/objects"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// tryObjects settles, by the cluster's custom resources, what the schemas alone leave open.
func (p *planner) tryObjects(ctx context.Context, route []*step) {
	lives, byCRD := map[string]*crd.CRD{}, map[string][]*objects.Update{}
	byStep := make([][]*objects.Update, len(route))
	created := sets.New[string]()
	for i, s := range route {
		if s.Err != nil {
			continue
		}
		for _, next := range s.next.CRDs {
			old := crd.Named(s.old.CRDs, next.Name())
			if old == nil || created.Has(next.Name()) {
				created.Insert(next.Name()) // what objects it will get, nobody knows yet
				continue
			}
			u := &objects.Update{Old: old.CRD, New: s.target.Reading(next), Harm: s.changes(next.Name())}
			// An object that fails an unchanged schema has failed an earlier step.
			if s.target.IsClassic() && (u.Harm || lives[next.Name()] == nil) {
				u.Validated = crdgate.ValidatedByClassic(s.target, u.Old, u.New)
			}
			if lives[next.Name()] == nil {
				lives[next.Name()] = old.CRD
			}
			byCRD[next.Name()], byStep[i] = append(byCRD[next.Name()], u), append(byStep[i], u)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byCRD)) {
		p.Trials.Try(ctx, p.Cluster.Source, lives[name], byCRD[name])
	}
	told := sets.New[string]()
	for i, s := range route {
		s.harmSeen = s.Err == nil
		for _, u := range byStep[i] {
			p.takeObjects(s, u, told)
		}
	}
}

// changes reports whether a step does anything to a CRD that could bear on an object.
func (s *step) changes(name string) bool {
	return slices.ContainsFunc(s.Findings, func(f result.Finding) bool {
		return f.CRD == name && f.Impact != result.Harmless && f.Rule != string(rule.NeedsServerSideApply)
	})
}

// takeObjects leaves out what an earlier step has told, as that must be mended by then.
func (p *planner) takeObjects(s *step, u *objects.Update, told sets.Set[string]) {
	name := u.Old.Name()
	s.settle(u)
	s.harmSeen = s.harmSeen && u.HarmUnseen == nil
	for _, err := range []error{u.Unvalidated, u.HarmUnseen} {
		if err != nil {
			p.unseen("the objects of %s: %v", name, err)
		}
	}
	for i := range s.Findings {
		if f := &s.Findings[i]; f.CRD == name && f.Gates.OLMv0 == result.Conditional && u.Unvalidated != nil {
			f.Detail = append(slices.Clip(f.Detail), "The cluster's objects were not seen: "+u.Unvalidated.Error()+".")
		}
	}
	for _, f := range u.Findings {
		if !told.Has(f.ID) {
			told.Insert(f.ID)
			s.Add(f)
		}
	}
}

// settle withdraws the guesses about a CRD's objects that the real ones replace.
func (s *step) settle(u *objects.Update) {
	name, validated := u.Old.Name(), s.target.IsClassic() && u.Unvalidated == nil
	for i := range s.Findings {
		f := &s.Findings[i]
		if f.CRD != name {
			continue
		}
		if validated && f.Gates.OLMv0 == result.Conditional {
			f.Gates.OLMv0, f.Likely = "", ""
		}
		// A break that is no reason would count as a hazard, though no object here may suffer it.
		if u.Tried(f.Version) && f.Impact == result.Breaking && !s.stops(*f) {
			f.Impact, f.Witness, f.Detail = "", nil, nil
		}
	}
	if u.HarmUnseen == nil {
		s.Findings = slices.DeleteFunc(s.Findings, func(f result.Finding) bool { return f.CRD == name && f.Rule == string(rule.ExampleRefused) })
	}
}
