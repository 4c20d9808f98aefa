package witness

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/proof/admit"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/sample"
)

// manyRequired is how many more required fields an object may get before they share a witness.
// One of its own spells out all the others, so the report would grow with their square.
const manyRequired = 32

type omissionKey struct {
	old, next admit.EndpointKey
	holder    string
}

// amongManyRequired returns an object that lacks all the newly required fields, this one
// among them, if there are many.
func (s *search) amongManyRequired() *Witness {
	if s.Change.Kind != schemadiff.RequiredAdded {
		return nil
	}
	holder := s.Change.Path[:len(s.Change.Path)-1]
	old, next := s.old.Schema.At(holder), s.next.Schema.At(holder)
	if old == nil || next == nil || len(next.Keywords.Required)-len(old.Keywords.Required) <= manyRequired {
		return nil
	}
	shared := s.omissions.Get(omissionKey{s.old.Key(), s.next.Key(), holder.String()}, func() map[string]*Witness {
		least, _ := s.values.Least(sample.Pair{Node: old})
		p := probe{path: holder, value: least}
		object, ok := s.build(p, nil, repairForOld)
		if !ok {
			return nil
		}
		return s.byMissingField(s.judge(p, object))
	})[dotted(locate(s.Change.Path))]
	if shared == nil {
		return nil
	}
	return new(*shared)
}

func (s *search) byMissingField(v verdict) map[string]*Witness {
	v.outcome, v.effect = impact.Refused, impact.Refused
	common, witnesses := s.witness(v), map[string]*Witness{}
	for _, fault := range v.faults {
		if fault.Verbatim() && fault.Rule == "" && fault.Err.Type == field.ErrorTypeRequired {
			w := *common
			w.Error = quote(fault) + v.aside
			witnesses[dotted(fault.Err.Field)] = &w
		}
	}
	return witnesses
}
