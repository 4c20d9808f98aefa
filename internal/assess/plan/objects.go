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
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// tryObjects validates the cluster's custom resources against each step's CRDs,
// which decides what the schemas alone leave conditional.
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
			u := &objects.Update{Old: old.CRD, New: s.target.Reading(next)}
			u.Harm = s.changes(next.Name()) || u.Relabels()
			// Validate only for the first step and for those that change the schema: an object
			// that fails an unchanged schema has failed an earlier step.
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
		p.nameDeleted(ctx, s)
	}
}

// changes reports whether a step does anything to a CRD that could bear on an object.
func (s *step) changes(name string) bool {
	return slices.ContainsFunc(s.Findings, func(f result.Finding) bool {
		return f.CRD == name && f.Impact != result.Harmless && f.Rule != string(rule.NeedsServerSideApply)
	})
}

// takeObjects adds to a step what was found on the objects of one CRD. It leaves out a finding
// that an earlier step has, as the admin must have mended that by then.
func (p *planner) takeObjects(s *step, u *objects.Update, told sets.Set[string]) {
	name := u.Old.Name()
	s.harmSeen = s.harmSeen && u.HarmUnseen == nil
	for _, version := range slices.Sorted(maps.Keys(u.Unvalidated)) {
		p.missObjects(s, name, u.Unvalidated[version], slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return awaitsValidation(f, name, version) }))
	}
	if u.HarmUnseen != nil {
		p.missObjects(s, name, u.HarmUnseen, u.Relabels() || slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.CRD == name && mayHarm(f) }))
	}
	s.settle(u)
	for _, f := range u.Findings {
		// Repeat a finding on a step that the preflight rejects, since the advice to switch
		// the preflight off looks only at the step's own findings.
		if !told.Has(f.ID) || !s.target.IsClassic() && s.Gates().Preflight == result.Rejected {
			told.Insert(f.ID)
			s.Add(f)
		}
	}
}

// missObjects records that not all objects of a CRD were validated. If listing them failed, the step becomes unknown. If a dump
// merely leaves them out, it does so only if one of the step's findings depends on them, which needed says.
func (p *planner) missObjects(s *step, name string, err error, needed bool) {
	p.unseen("the objects of %s: %v", name, err)
	if objects.Untriable(err) || cluster.Omitted(err) && !needed {
		return
	}
	message := "its objects were not all seen, as " + err.Error()
	if cluster.Omitted(err) {
		message += "; add those of all namespaces, or make the dump with --save, which also records that there are none"
	}
	s.miss(result.Finding{CRD: name, New: rule.Fact("custom resources"), Message: message})
}

// awaitsValidation reports whether a finding is conditional until the objects of a CRD have been validated as a version.
func awaitsValidation(f result.Finding, name, version string) bool {
	return f.CRD == name && f.Gates.OLMv0 == result.Conditional && (f.Version == "" || f.Version == version || f.FromVersion == version)
}

// mayHarm reports a change of a schema by which an object may lose a value, or be refused at its next edit.
func mayHarm(f result.Finding) bool {
	return f.Path != "" && f.Impact != result.Harmless && !slices.Contains([]string{"default", "description", "x-kubernetes-map-type"}, f.Keyword)
}

// settle removes from a step's findings what was only assumed about a CRD's objects, now that the real ones were validated.
func (s *step) settle(u *objects.Update) {
	name, unvalidated := u.Old.Name(), slices.Collect(maps.Keys(u.Unvalidated))
	for i := range s.Findings {
		f := &s.Findings[i]
		if f.CRD != name {
			continue
		}
		validated := s.target.IsClassic() && !slices.ContainsFunc(unvalidated, func(version string) bool { return awaitsValidation(*f, name, version) })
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
