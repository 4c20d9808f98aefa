package text

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Explanation explains one edge in full. The report must hold one package, with
// that edge and its findings.
func Explanation(w io.Writer, r *result.Report, style render.Style) error {
	if packages := fold.ByName(r.Packages); len(packages) != 1 || len(fold.Worst(packages[0]).Edges) != 1 {
		return errors.New("explaining an edge needs a report of one package with one edge")
	}
	return render.To(w, r, func(w *bufio.Writer, r *result.Report, style render.Style) error {
		return Print(w, doc.Document{Blocks: builder{r: r, style: style}.explanation(view.Packages(r)[0])}, style)
	}, style)
}

// explainer remembers what was said for one group of OpenShift releases, so that it is not said again for the next.
type explainer struct {
	builder
	// told numbers the findings that were explained in full, and numbered is the highest number.
	told     map[string]int
	numbered int
	// rules holds the rules of the findings shown so far. The first advised of them have been explained.
	rules   []string
	advised int
}

// explanation tells the package's one edge, once for each way in which it stands, the worst first.
func (b builder) explanation(v *view.Package) []*doc.Block {
	e, x, s := v.Upgrades[0], &explainer{builder: b, told: map[string]int{}}, b.r.Settings
	blocks := append([]*doc.Block{
		doc.Heading(e.From + " -> " + e.To + ": " + view.VerdictWords(e) + say.If(view.LosesData(e), "; it "+view.LoseWords(1))).In(verdictTone(e.Verdict)),
		doc.Text(say.Join(" ", say.If(len(s.OpenShift) > 0 || s.OLM != result.V1 && s.OLM != result.V0, "Judged for "+view.PlatformWords(s)+"."), view.ConfigWords(s.Config))).In(doc.Faint),
	}, b.cautions()...)
	ways, advice := lists.Group(e.Parts(), wayOf), b.advice(v)
	if len(ways) == 1 {
		return append(blocks, x.edge(v, e, nil, advice)...)
	}
	blocks = append(blocks, doc.Section("By OpenShift release", doc.Table(titles("OPENSHIFT", "VERDICT", "WHY"), lists.Map(ways, func(same []*view.Edge) *doc.Block {
		return doc.Row(cell(release.Words(view.ReleasesOfEdges(same))), doc.Cell{Text: view.VerdictWords(same[0]), Tone: verdictTone(same[0].Verdict)},
			cell(say.List(v.RulesOf(same[0].Why()), b.style.Limit(3))))
	})...)))
	slices.SortStableFunc(ways, func(a, b []*view.Edge) int { return view.CompareEdges(a[0], b[0]) })
	for _, same := range ways {
		releases := view.ReleasesOfEdges(same)
		blocks = append(blocks, doc.Fold("On OpenShift "+release.Words(releases)+": "+view.VerdictWords(same[0]), x.edge(same[0].In, same[0], releases, advice)...).In(verdictTone(same[0].Verdict)))
		advice = nil // it is the same for all releases
	}
	return blocks
}

// wayOf is equal for the releases on which an explanation would read the same.
func wayOf(e *view.Edge) string {
	findings := lists.Map(e.Meaning.Findings, func(f *result.Finding) string { return fmt.Sprint(f.ID, f.Gates, f.Impact, f.Likely) })
	return fmt.Sprint(view.QualifiedVerdictOf(e), e.Fails, e.Warned, e.Gates, e.Error, e.Meaning.Counting, findings)
}

// edge takes the OpenShift releases that it is about, if the edge stands otherwise on others.
func (x *explainer) edge(v *view.Package, e *view.Edge, only []string, advice []*doc.Block) []*doc.Block {
	// How many findings of each kind are told in full, unless the reader asks for all.
	const reasonsInFull, notesInFull = 8, 3
	declared := view.DeclaredAt(x.r, e)
	blocks := []*doc.Block{
		doc.Text(say.If(e.NoCluster, view.CannotInstall(e.From, v.BundleNamed(e.From).Obstacle)+
			" So no cluster with OLM v1 takes this upgrade, and only its CRDs count here. Pass --olm v0 to judge it for classic OLM.")).In(doc.Warning),
		doc.Text(verdictMeaning(e)),
		doc.Text(say.If(e.Assumed, say.Sentence(e.Hop().Assumption()))).In(doc.Warning),
		doc.Text(say.Join(" ", say.If(!e.Assumed && len(e.Channels) > 0, "Package "+v.Name+" offers it in "+view.ChannelWords(e.Channels, render.Style{All: true})+", by "+say.List(e.Via, 0)+"."),
			say.If(declared != "", "It is declared in "+declared+"."))).In(doc.Faint),
	}
	for _, b := range []result.Bundle{v.BundleNamed(e.From), v.BundleNamed(e.To)} {
		blocks = append(blocks, doc.Text(say.If(b.Deprecation != "", b.Name+" is deprecated: "+b.Deprecation)).In(doc.Warning),
			doc.Text(say.If(b.MaxOpenShift != "", b.Name+" has olm.maxOpenShiftVersion "+b.MaxOpenShift+". That stops no upgrade of the operator, but holds back a cluster that runs it.")).In(doc.Faint))
	}
	hazards, others := e.Causes()[len(e.Meaning.Reasons):], e.Meaning.Notes
	blocks = append(blocks, gateTable(v, e),
		x.findings(v, e, "What stops it", e.Meaning.Reasons, reasonsInFull),
		x.findings(v, e, "Hazards, which do not stop OLM", lists.Filter(hazards, e.IsNews), view.ShownItems),
		x.findings(v, e, "Hazards that the old bundle has too", lists.Filter(hazards, func(f *result.Finding) bool { return !e.IsNews(f) }), notesInFull),
		x.findings(v, e, "Findings at gates that do not count here", lists.Filter(others, func(f *result.Finding) bool { return !view.StopsNoGate(f) }), notesInFull),
		x.findings(v, e, "Notes", lists.Filter(others, view.StopsNoGate), notesInFull))
	return slices.Concat(blocks, x.whyAndFix(v, e), []*doc.Block{doc.Section("What to do", advice...), switchingOff(e), manifests(e),
		section(rankWaiver, "waivers", "Waivers that apply", lists.Map(view.WaiversOf(x.r, e.Edge), view.WaiverWords)), x.waiver(v, e, only)})
}

func verdictMeaning(e *view.Edge) string {
	switch e.Verdict {
	case result.Rejected:
		return "It fails even on a fresh install with no custom resources." + say.If(e.Harmless, " Every change behind that is proven harmless.")
	case result.Conditional:
		if e.Likely {
			return "It passes on a fresh install, but is likely to fail " + view.WhereUsed + ": " + e.WhyLikely() + "." + say.If(e.Error != "", " "+e.Error)
		}
		return "It fails only on some clusters, for their history, their objects or their setup. The findings say which." + say.If(e.Error != "", " "+e.Error)
	case result.Accepted:
		switch {
		case e.NoCluster:
			return "No CRD change would stop it."
		case view.JudgedInstall(e.Edge):
			return "Nothing in the two bundles stops it. Files show only some of the reasons why the new operator may not start or work."
		}
		return "No CRD change stops it. Only CRDs were compared."
	default:
		return say.Join(": ", "It could not be checked", say.Sentence(e.Error))
	}
}

func gateTable(v *view.Package, e *view.Edge) *doc.Block {
	return doc.Section("Who checks it", doc.Table(titles("GATE", "VERDICT", "COUNTS", "WHO"), lists.Map(result.AllGates(), func(gate result.Gate) *doc.Block {
		verdict := e.Gates.Known().At(gate)
		if verdict == "" || (gate == result.Preflight || gate == result.InstallV1) && e.In.LacksV1() {
			return nil
		}
		counts := "yes"
		if !e.Meaning.Counting.Has(gate) {
			counts = "no" + say.If(gate == result.Preflight && switchedOff(v), ", switched off") + say.If(gate == result.InstallV1 && e.NoCluster, ", hypothetical")
			if e.Hypothetical && e.In.Platform.OLM == result.Both {
				counts = "no, as OLM v1 cannot install the old bundle"
			}
		}
		return doc.Row(cell(string(gate)), doc.Cell{Text: string(cmp.Or(e.Gates.At(gate), verdict)), Tone: verdictTone(verdict)}, cell(counts), cell(view.GateNames[gate].Who))
	})...))
}
