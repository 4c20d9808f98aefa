package page

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// htmlCluster is what the overview says of a cluster as a whole.
type htmlCluster struct {
	Headline string          `json:"headline"`
	Steps    []view.PlanStep `json:"steps,omitempty"`
	Images   []view.Mirrored `json:"images,omitempty"`
}

// htmlOperator is an operator's line in the overview.
type htmlOperator struct {
	Where    string `json:"where"`
	Runs     string `json:"runs"`
	Next     string `json:"next,omitempty"`
	Standing string `json:"standing"`
	// Later tells the rest of the route, and LaterLook marks it if it needs attention.
	Later     string `json:"later,omitempty"`
	Look      string `json:"look,omitempty"`
	LaterLook string `json:"laterLook,omitempty"`
	Cause     string `json:"cause,omitempty"`
	// Move is what it means for the cluster's own upgrade, unless it allows that. MoveLook is its tone.
	Move     string `json:"move,omitempty"`
	MoveLook string `json:"moveLook,omitempty"`
}

// htmlPlan is an operator's own page.
type htmlPlan struct {
	Why      string           `json:"why,omitempty"`
	Problems []string         `json:"problems,omitempty"`
	Unseen   []string         `json:"unseen,omitempty"`
	From     string           `json:"from"`
	Route    []string         `json:"route,omitempty"`
	Detour   []htmlDetourStep `json:"detour,omitempty"`
	Remedies []result.Remedy  `json:"remedies,omitempty"`
	Head     string           `json:"head,omitempty"`
	Catalog  string           `json:"catalog,omitempty"`
	Channels []string         `json:"channels,omitempty"`
}

// htmlDetourStep is told in words, as the report has no edge for it.
type htmlDetourStep struct {
	result.Hop
	Look   result.Verdict `json:"look"`
	Causes []string       `json:"causes,omitempty"`
}

// htmlLayOutCluster is htmlLayOut with no switch, as each operator has its own OLM.
func htmlLayOutCluster(r *result.Report) (overview htmlOverview, blocks [][]*htmlSheet) {
	operators, position := view.Operators(r), &htmlPosition{}
	overview = htmlOverviewOf(r, lists.Map(operators, func(o view.Operator) *view.Package { return o.View }))
	overview.Positions[overview.OLM] = position
	overview.Plan = &htmlCluster{Headline: say.Sentence(view.ClusterHeadline(operators)), Steps: view.PlanSteps(r), Images: view.ImagesToMirror(r)}
	if r.Cluster.ToOpenShift != "" {
		allowing := len(lists.Filter(operators, func(o view.Operator) bool { return o.MoveWords() == view.MoveAllowed }))
		overview.Plan.Headline += " The move to OpenShift " + r.Cluster.ToOpenShift + " is allowed by " + say.Number(allowing) + " of " + say.Count(len(operators), "operator") + "."
	}
	for i, o := range operators {
		row := &htmlRow{Block: i, Installation: o.View.Installation, Operator: htmlLine(o, r.Cluster)}
		position.Packages = append(position.Packages, row)
		blocks = append(blocks, []*htmlSheet{{Package: o.View, whole: o.View, report: r, row: row, plan: planOf(o)}})
	}
	return overview, blocks
}

func htmlLine(o view.Operator, cluster *result.Cluster) *htmlOperator {
	line := &htmlOperator{Where: say.Join(" · ", o.Namespace, "OLM "+o.OLM), Runs: o.Runs(), Next: o.NextLabel(), Look: look(o)}
	line.Standing, line.Later = o.Standing()
	troubled := lists.Filter(o.View.Upgrades, (*view.Edge).NeedsAttention)
	if later := o.View.WorstEdge(o.View.Upgrades[min(1, len(o.View.Upgrades)):]); later != nil {
		line.LaterLook = htmlLook(later.Verdict.Known(), later.Harmless)
	}
	slices.SortStableFunc(troubled, func(a, b *view.Edge) int { return view.WorseFirst(a.Verdict, b.Verdict) })
	var causes []string
	for _, e := range troubled {
		causes = append(append(causes, lists.Map(o.CausesOn(e), func(f *result.Finding) string { return say.Join(": ", f.Path, f.Message) })...), e.Error)
	}
	line.Cause = cmp.Or(slices.Concat(o.ProblemLines(), causes, []string{o.Why})...)
	if move := o.MoveWords(); cluster.ToOpenShift != "" && move != view.MoveAllowed {
		line.Move, line.MoveLook = "Move to "+cluster.ToOpenShift+": "+move, cmp.Or(say.If(move == view.MoveUnknown, "unknown"), "rejected")
	}
	return line
}

// look marks an operator by its next upgrade. It is empty if there is nothing to judge.
func look(o view.Operator) string {
	switch accepted := o.Verdict == result.Accepted || o.Status == result.UpToDate; {
	case o.Status == result.Stuck, o.Status == result.NoUpgrade:
		return string(result.Rejected)
	case accepted && !o.IsClear(0):
		return say.If(o.Fails(), string(result.Conditional))
	case len(o.View.Upgrades) > 0:
		return htmlLook(o.View.Upgrades[0].Verdict.Known(), o.View.Upgrades[0].Harmless)
	case o.Status == result.NotChecked:
		return string(result.Unknown)
	}
	return say.If(o.Status == result.UpToDate, string(result.Accepted))
}

func planOf(o view.Operator) *htmlPlan {
	return &htmlPlan{
		Why: say.If(len(o.View.Problems) == 0, say.Join(" ", append([]string{say.Sentence(o.Why)}, lists.Map(o.PreviewLines(), say.Sentence)...)...)), Problems: o.ProblemLines(), Unseen: o.Unseen,
		From: o.Bundle, Route: view.TargetsOf(o.View.Upgrades), Head: o.Head, Catalog: o.Catalog, Channels: o.Channels,
		Remedies: lists.Map(o.Remedies, func(r result.Remedy) result.Remedy {
			return result.Remedy{Action: o.RemedyWords(r), Commands: r.Commands}
		}),
		Detour: lists.Map(o.Detour, func(s result.Step) htmlDetourStep {
			causes := lists.Map(s.Findings, func(f result.Finding) string { return view.FindingLine(&f) })
			return htmlDetourStep{result.Hop{From: s.From, To: s.To}, s.Verdict.Known(), append(causes, say.NonEmpty(s.Error)...)}
		}),
	}
}
