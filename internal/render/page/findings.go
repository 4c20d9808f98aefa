package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// finding is the part that a finding plays on some edges.
type finding struct {
	role
	// Order is its place in every list of findings.
	Order int `json:"order"`

	weighed triage.EdgeFinding
	// position is that of Release among the package's bundles.
	position int
}

type role struct {
	// Body is an index in block.Shared. Cause is the same for findings that are shown as one.
	Body  int `json:"body"`
	Cause int `json:"cause"`
	// Reason is the verdict for which the finding is a reason, if any, and Look names its mark.
	Reason result.Verdict `json:"reason,omitempty"`
	Look   string         `json:"look,omitempty"`
	Gates  result.Gates   `json:"gates,omitzero"`
	Hazard bool           `json:"hazard,omitempty"`
	Likely string         `json:"likely,omitempty"`
	Note   bool           `json:"note,omitempty"`
	// Advice introduces the rule's fix. It is empty where the reader cannot apply that.
	Advice string `json:"advice,omitempty"`
	// Release and Standing are as in triage.Origin. Inherited means that Release is not the edge's target.
	Release   string `json:"release,omitempty"`
	Standing  bool   `json:"standing,omitempty"`
	Inherited bool   `json:"inherited,omitempty"`
	// Aside marks a hazard that the edge's source had already. The package lists it once, and the edge folds it away.
	Aside bool `json:"aside,omitempty"`
}

// occurrence is all that a finding's role depends on, besides the gates and the verdict of its edge.
type occurrence struct {
	finding         *result.Finding
	bundle          string
	standing, isOwn bool
}

type cause struct {
	triage.Likeness
	triage.Origin
	note bool
}

// findingsOn gives an edge's findings, as indexes in block.Findings.
func (b *block) findingsOn(e *view.Edge) []int {
	if len(e.Meaning.Findings) < len(e.Findings) {
		missing := slices.DeleteFunc(slices.Clone(e.Findings), func(id string) bool {
			return slices.ContainsFunc(e.Meaning.Findings, func(f *result.Finding) bool { return f.ID == id })
		})
		b.err = fmt.Errorf("package %q: edge from %q to %q: the package has no finding %q", e.In.Name, e.From, e.To, missing[0])
	}
	context := fmt.Sprint(e.Meaning.Counting, e.Meaning.Verdict, e.Fails)
	if b.occurrences[context] == nil {
		b.occurrences[context] = map[occurrence]int{}
	}
	known, indexes := b.occurrences[context], make([]int, len(e.Meaning.Findings))
	for i, f := range e.Meaning.Findings {
		origin := e.OriginOf(f)
		key := occurrence{f, cmp.Or(origin.Release, e.To), origin.Standing, origin.Release == e.To}
		if known[key] == 0 {
			known[key] = 1 + b.addFinding(e, f, origin)
		}
		indexes[i] = known[key] - 1
	}
	return indexes
}

func (b *block) addFinding(e *view.Edge, f *result.Finding, origin triage.Origin) int {
	weighed := triage.OnEdge(&e.Meaning, f)
	r := role{
		Body: b.bodyOf(f), Reason: ifStops(e.Meaning.Counting.Verdict(f.Gates)), Hazard: e.Meaning.IsHazard(f), Likely: f.Likely,
		Gates: f.Gates.Combine(result.Gates{}, func(verdict, _ result.Verdict) result.Verdict { return ifStops(verdict) }),
		Note:  weighed.Weight == triage.Note, Release: origin.Release, Standing: origin.Standing, Inherited: !origin.Standing && origin.Release != e.To,
	}
	r.Look = lookOf(r.Reason, f.Impact == result.Harmless)
	r.Aside = origin.Standing && weighed.Weight == triage.Hazard && r.Reason == "" && !e.Fails
	switch {
	case b.report.Cluster != nil: // An admin has the plan's remedies.
	case b.report.Catalog.Kind == result.FromPair || e.In.Editable(cmp.Or(origin.Release, e.To)):
		r.Advice = "Fix:"
	case !r.Inherited: // A published bundle cannot be mended.
		r.Advice = "For later versions:"
	}
	key := cause{triage.LikenessOf(f), origin, r.Note}
	b.causes[key] = cmp.Or(b.causes[key], len(b.causes)+1)
	r.Cause = b.causes[key]
	return intern(&b.Findings, b.roles, r, &finding{role: r, weighed: weighed, position: e.In.Position[origin.Release]})
}

// orderFindings follows triage.Compare. Among equals, those of the latest bundle come first, then the shallowest.
func (b *block) orderFindings() {
	for i, f := range slices.SortedStableFunc(slices.Values(b.Findings), func(x, y *finding) int {
		if order := cmp.Or(triage.Compare(x.weighed, y.weighed), sorting.TrueFirst(y.Standing, x.Standing), cmp.Compare(y.position, x.position)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(strings.Count(x.weighed.Path, "."), strings.Count(y.weighed.Path, ".")),
			rule.CompareFindings(x.weighed.Finding, y.weighed.Finding), sorting.TrueFirst(y.Inherited, x.Inherited))
	}) {
		f.Order = i
	}
}

// ifStops leaves out a verdict that stops nothing.
func ifStops(v result.Verdict) result.Verdict {
	if v.Stops() {
		return v.Known()
	}
	return ""
}

// lookOf names a mark: that of the verdict, with harmless rejections told apart.
func lookOf(v result.Verdict, harmless bool) string {
	return cmp.Or(say.If(harmless && v == result.Rejected, "harmless"), string(v))
}

// body is what a finding says on any edge, with its values as text to read.
type body struct {
	result.Finding
	Old     string   `json:"old,omitempty"`
	New     string   `json:"new,omitempty"`
	Witness *witness `json:"witness,omitempty"`
	index   int
}

// witness has its objects in YAML. Patch and UpdatePatch are the commands that write their status.
type witness struct {
	*result.Witness
	Object      string `json:"object,omitempty"`
	Update      string `json:"update,omitempty"`
	Patch       string `json:"patch,omitempty"`
	UpdatePatch string `json:"updatePatch,omitempty"`
}

func (b *block) bodyOf(onEdge *result.Finding) int {
	f, key := *onEdge, [2]string{onEdge.ID, string(onEdge.Impact)}
	f.Gates, f.Hazard, f.Likely, f.IntroducedBy = result.Gates{}, false, "", nil // The role has these.
	if known := b.bodies[key]; known == nil || !reflect.DeepEqual(&known.Finding, &f) {
		text := &body{Finding: f}
		if !rule.FactsAreKeys(f.Rule) {
			text.Old, text.New = valueText(&f, f.Old), valueText(&f, f.New)
		}
		if w := f.Witness; w != nil {
			text.Witness = &witness{w, toYAML(w.Object), toYAML(w.Update), view.StatusPatch(&f, w.Object), view.StatusPatch(&f, w.Update)}
		}
		b.bodies[key], text.index = text, b.share(text)
	}
	return b.bodies[key].index
}

// valueText is YAML, except that prose and patterns lose their escapes.
func valueText(f *result.Finding, value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil && text != "" && (f.Keyword == "" || f.Keyword == "pattern" || strings.ContainsAny(strings.TrimSpace(text), " \n\\")) {
		return text
	}
	return strings.TrimSuffix(toYAML(value), "\n")
}

func toYAML(value json.RawMessage) string {
	if len(value) == 0 {
		return ""
	}
	return string(jsonfmt.AppendYAML(nil, value, ""))
}
