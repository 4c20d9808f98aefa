package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/triage"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// htmlBody is what a finding says under any OLM. It holds JSON values as text,
// because JavaScript would round their large integers while unpacking.
type htmlBody struct {
	result.Finding
	Old     string       `json:"old,omitempty"`
	New     string       `json:"new,omitempty"`
	Witness *htmlWitness `json:"witness,omitempty"`
}

type htmlWitness struct {
	*result.Witness
	Object string `json:"object,omitempty"`
	Update string `json:"update,omitempty"`
	// Patch and UpdatePatch write the status of each.
	Patch       string `json:"patch,omitempty"`
	UpdatePatch string `json:"updatePatch,omitempty"`
}

// htmlBodies holds each body of a package once for all its sheets, as they are most of a page.
type htmlBodies struct {
	htmlTable[json.RawMessage]
	known map[bodyKey]int
}

// bodyKey tells an entry by its list of findings, which all positions of the switch share.
type bodyKey struct {
	entry  *result.Finding
	id     string
	impact result.Impact
}

func (b *htmlBodies) add(entry *view.Package, f *result.Finding) (int, error) {
	key := bodyKey{&entry.Findings[0], f.ID, f.Impact}
	if index, seen := b.known[key]; seen {
		return index, nil
	}
	body := htmlBody{Finding: *f, Old: string(f.Old), New: string(f.New)}
	body.Gates, body.Hazard, body.Likely, body.IntroducedBy = result.Gates{}, false, "", nil // htmlRole has these.
	if rule.FactsAreKeys(f.Rule) {
		body.Old, body.New = "", ""
	}
	if w := f.Witness; w != nil {
		body.Witness = &htmlWitness{w, string(w.Object), string(w.Update), view.StatusPatch(f, w.Object), view.StatusPatch(f, w.Update)}
	}
	text, err := htmlJSON(body)
	b.known[key] = b.index(string(text), text)
	return b.known[key], err
}

// htmlRole is the part that a finding plays on an edge.
type htmlRole struct {
	// Reason is the verdict for which it is a reason, if any, and Look its mark.
	Reason result.Verdict `json:"reason,omitempty"`
	Look   string         `json:"look,omitempty"`
	Gates  result.Gates   `json:"gates,omitzero"`
	Hazard bool           `json:"hazard,omitempty"`
	Likely string         `json:"likely,omitempty"`
	Note   bool           `json:"note,omitempty"`
}

func htmlRoleOf(m *result.Meaning, f *result.Finding) htmlRole {
	role := htmlRole{
		Reason: htmlIfStops(m.Counting.Verdict(f.Gates)), Hazard: m.IsHazard(f), Likely: f.Likely, Note: triage.Weigh(m, f) == triage.Note,
		Gates: f.Gates.Combine(result.Gates{}, func(verdict, _ result.Verdict) result.Verdict { return htmlIfStops(verdict) }),
	}
	role.Look = htmlLook(role.Reason, f.Impact == result.Harmless)
	return role
}

// htmlIfStops leaves out a verdict that stops nothing.
func htmlIfStops(v result.Verdict) result.Verdict {
	if v.Stops() {
		return v.Known()
	}
	return ""
}

// htmlLook names a mark: that of the verdict, with harmless rejections told apart.
func htmlLook(v result.Verdict, harmless bool) string {
	return cmp.Or(say.If(harmless && v == result.Rejected, "harmless"), string(v))
}

// htmlFinding is a finding as it stands on some edges of a sheet.
type htmlFinding struct {
	htmlRole
	// Body is an index in htmlBlock.Bodies.
	Body int `json:"body"`
	// Advice introduces the rule's fix. It is empty where the reader cannot apply that.
	Advice string `json:"advice,omitempty"`
	// Cause is the same for those that are told as one.
	Cause int `json:"cause"`
	// Release and Standing are as in triage.Origin. Inherited means that Release is not the edge's target.
	Release   string `json:"release,omitempty"`
	Standing  bool   `json:"standing,omitempty"`
	Inherited bool   `json:"inherited,omitempty"`
	// Aside marks a standing hazard, which a package tells once, and an edge folds away.
	Aside bool `json:"aside,omitempty"`
}

// htmlEdgeFinding is a finding on the edges on which it stands alike.
type htmlEdgeFinding struct {
	triage.EdgeFinding
	origin triage.Origin
	page   htmlFinding
	// place is its index in htmlPackage.Findings.
	place int
}

// addFindings lists the findings in the order in which to tell them, and points each edge at its own.
func (data *htmlPackage) addFindings(r *result.Report, v *view.Package, bodies *htmlBodies) error {
	var all []*htmlEdgeFinding
	alike, onEdges := map[htmlFinding]*htmlEdgeFinding{}, make([][]*htmlEdgeFinding, len(v.Upgrades))
	causes := triage.Causes[*view.Edge]{EverySource: true}
	for i, e := range v.Upgrades {
		if len(e.Meaning.Findings) < len(e.Findings) {
			at := slices.IndexFunc(e.Findings, func(id string) bool {
				return !slices.ContainsFunc(e.Meaning.Findings, func(f *result.Finding) bool { return f.ID == id })
			})
			return fmt.Errorf("edge from %q to %q: the package has no finding %q", e.From, e.To, e.Findings[at])
		}
		for _, f := range e.Meaning.Findings {
			body, err := bodies.add(e.In, f)
			if err != nil {
				return err
			}
			onEdge, origin := triage.OnEdge(&e.Meaning, f), e.OriginOf(f)
			causes.Add(e, e.To, onEdge, origin)
			page := htmlFinding{
				htmlRole: htmlRoleOf(&e.Meaning, f), Body: body, Advice: adviceLead(v, r, e, origin),
				Release: origin.Release, Standing: origin.Standing, Inherited: e.Inherits(f),
			}
			page.Aside = origin.Standing && onEdge.Weight == triage.Hazard && page.Reason == "" && !e.Fails
			if alike[page] == nil {
				alike[page] = &htmlEdgeFinding{EdgeFinding: onEdge, origin: origin, page: page}
				all = append(all, alike[page])
			}
			onEdges[i] = append(onEdges[i], alike[page])
		}
	}
	data.Findings = inToldOrder(all, causes.Sorted())
	data.addSets(onEdges)
	return nil
}

// adviceLead tells what can still be mended from what can only be avoided, as its release is published.
func adviceLead(v *view.Package, r *result.Report, e *view.Edge, origin triage.Origin) string {
	switch release := cmp.Or(origin.Release, e.To); {
	case r.Cluster != nil: // An admin has the plan's remedies.
	case r.Catalog.Kind == result.FromPair || v.Editable(release):
		return "Fix:"
	case release == e.To:
		return "For later releases:"
	}
	return ""
}

// inToldOrder numbers the findings, and gives each the rank of its cause.
func inToldOrder(all []*htmlEdgeFinding, causes []*triage.Cause[*view.Edge]) []htmlFinding {
	type key struct {
		triage.Likeness
		triage.Origin
		note bool
	}
	keyOf := func(s triage.EdgeFinding, origin triage.Origin) key {
		return key{triage.LikenessOf(s.Finding), origin, s.Weight == triage.Note}
	}
	ranks := map[key]int{}
	for i, cause := range causes {
		ranks[keyOf(cause.EdgeFinding, cause.Origin)] = i
	}
	for _, s := range all {
		// Entries may word one finding differently, and the causes have only one of those wordings.
		k := keyOf(s.EdgeFinding, s.origin)
		if _, ranked := ranks[k]; !ranked {
			ranks[k] = len(causes) + len(ranks)
		}
		s.page.Cause = ranks[k]
	}
	slices.SortStableFunc(all, func(a, b *htmlEdgeFinding) int {
		return cmp.Or(triage.Compare(a.EdgeFinding, b.EdgeFinding), cmp.Compare(a.page.Cause, b.page.Cause),
			cmp.Compare(strings.Count(a.Path, "."), strings.Count(b.Path, ".")), sorting.TrueFirst(b.page.Inherited, a.page.Inherited))
	})
	for i, s := range all {
		s.place = i
	}
	return lists.Map(all, func(s *htmlEdgeFinding) htmlFinding { return s.page })
}

func (data *htmlPackage) addSets(onEdges [][]*htmlEdgeFinding) {
	var sets htmlTable[[]int]
	setOf := func(findings []*htmlEdgeFinding) int {
		runs := htmlRuns(lists.Map(findings, func(s *htmlEdgeFinding) int { return s.place }))
		return sets.index(fmt.Sprint(runs), runs)
	}
	for i, findings := range onEdges {
		edge := &data.Edges[i]
		isNew := map[string]bool{}
		for _, id := range edge.Edge.NewFindings {
			isNew[id] = true
		}
		edge.Findings = setOf(findings)
		edge.NewFindings = setOf(lists.Filter(findings, func(s *htmlEdgeFinding) bool { return isNew[s.ID] }))
	}
	data.Sets = sets.values
}

// htmlRuns sorts indexes, and writes them as pairs: how many to skip, how many to take.
func htmlRuns(indexes []int) []int {
	runs, next := []int{}, 0
	slices.Sort(indexes)
	for _, index := range slices.Compact(indexes) {
		if index != next || len(runs) == 0 {
			runs = append(runs, index-next, 0)
		}
		runs[len(runs)-1]++
		next = index + 1
	}
	return runs
}

// htmlTable numbers distinct values in order of first appearance.
type htmlTable[T any] struct {
	values  []T
	indexes map[string]int
}

func (t *htmlTable[T]) index(key string, value T) int {
	index, ok := t.indexes[key]
	if !ok {
		if t.indexes == nil {
			t.indexes = map[string]int{}
		}
		index = len(t.values)
		t.indexes[key] = index
		t.values = append(t.values, value)
	}
	return index
}
