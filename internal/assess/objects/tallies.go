package objects

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// These keep memory from growing with the number of objects.
const (
	mostNamed  = 500 // objects of one finding
	mostCauses = 200 // for one CRD on one step
)

// cause is what objects have in common that share a finding.
type cause struct {
	rule                  rule.OfBundle
	version, path, demand string
}

type tally struct {
	named []result.Object
	count int
	last  result.Object
}

type tallies map[cause]*tally

// add counts an object once for a cause, by the first field that has it.
func (all *tallies) add(c cause, object result.Object, at place) {
	if *all == nil {
		*all = tallies{}
	}
	if (*all)[c] == nil && len(*all) >= mostCauses {
		c.path, c.demand = "", "further fields"
	}
	t := cmp.Or((*all)[c], &tally{})
	(*all)[c] = t
	t.add(object, at)
}

func (t *tally) add(object result.Object, at place) {
	if t.count > 0 && t.last == object {
		return
	}
	t.count, t.last = t.count+1, object
	if len(t.named) < mostNamed {
		object.Field, object.Value = at.field, at.value
		t.named = append(t.named, object)
	}
}

func (all tallies) findings(of *crd.CRD) []result.Finding {
	var findings []result.Finding
	for c, t := range all {
		// What stops the upgrade must be mended first anyway.
		stops := func(other cause) bool { return other.rule == rule.ObjectInvalid && other.path == c.path }
		if c.rule == rule.ObjectUneditable && slices.ContainsFunc(slices.Collect(maps.Keys(all)), stops) {
			continue
		}
		findings = append(findings, t.finding(c, of))
	}
	slices.SortFunc(findings, func(a, b result.Finding) int { return rule.CompareFindings(&a, &b) })
	return findings
}

func (t *tally) finding(c cause, of *crd.CRD) result.Finding {
	f := rule.Finding(c.rule, result.Finding{CRD: of.Name(), Version: c.version, Path: c.path})
	who := t.name(&f, of)
	if c.demand != "" {
		f.New = rule.Fact(c.demand)
	}
	switch c.rule {
	case rule.ObjectInvalid:
		f.Gates.OLMv0, f.Message = result.Rejected, fmt.Sprintf("%s, which fails %s", c.demand, who)
		f.Detail = []string{"Classic OLM reports: error validating existing CRs against new CRD's schema ... updated validation is too restrictive"}
	case rule.ObjectUneditable:
		f.Message = fmt.Sprintf("%s, so an edit may be refused for %s", c.demand, who)
	default:
		f.Destroys, f.Message = true, "the value is lost from "+who
	}
	f.ID = rule.HashOf(&f).ID()
	return f
}

// name puts the objects into a finding, and gives the words for them.
func (t *tally) name(f *result.Finding, of *crd.CRD) string {
	slices.SortFunc(t.named, func(a, b result.Object) int { return cmp.Compare(a.String(), b.String()) })
	f.Objects, f.MoreObjects = t.named, t.count-len(t.named)
	return of.Head().Spec.Names.Kind + " " + t.some()
}

func (t *tally) some() string {
	var names []string
	for _, object := range t.named[:min(len(t.named), 3)] {
		name := object.String()
		if object.Value != "" {
			name += " (" + object.Value + ")"
		}
		names = append(names, name)
	}
	if t.count > len(names) {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), t.count-len(names))
	}
	return strings.Join(names, ", ")
}
