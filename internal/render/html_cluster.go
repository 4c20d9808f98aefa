package render

import (
	"cmp"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// htmlCluster is what the overview says of a cluster as a whole.
type htmlCluster struct {
	Headline string     `json:"headline"`
	Steps    []planStep `json:"steps,omitempty"`
	Images   []mirrored `json:"images,omitempty"`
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
	operators, position := viewOperators(r), &htmlPosition{}
	overview = htmlOverviewOf(r, lists.Map(operators, func(o operatorView) *packageView { return o.pkg }))
	overview.Positions[overview.OLM] = position
	overview.Plan = &htmlCluster{Headline: sentence(clusterHeadline(operators)), Steps: planSteps(r), Images: imagesToMirror(r)}
	if r.Cluster.ToOpenShift != "" {
		allowing := len(lists.Filter(operators, func(o operatorView) bool { return o.move() == moveAllowed }))
		overview.Plan.Headline += " The move to OpenShift " + r.Cluster.ToOpenShift + " is allowed by " + number(allowing) + " of " + counted(len(operators), "operator") + "."
	}
	for i, o := range operators {
		row := &htmlRow{Block: i, Installation: o.pkg.Installation, Operator: o.htmlLine(r.Cluster)}
		position.Packages = append(position.Packages, row)
		blocks = append(blocks, []*htmlSheet{{packageView: o.pkg, whole: o.pkg, report: r, row: row, plan: o.htmlPlan()}})
	}
	return overview, blocks
}

func (o operatorView) htmlLine(cluster *result.Cluster) *htmlOperator {
	line := &htmlOperator{Where: joined(" · ", o.Namespace, "OLM "+o.OLM), Runs: o.runs(), Next: o.nextLabel(), Look: o.look()}
	line.Standing, line.Later = o.standing()
	troubled := lists.Filter(o.pkg.edges, (*edgeView).needsAttention)
	if later := o.pkg.worstEdge(o.pkg.edges[min(1, len(o.pkg.edges)):]); later != nil {
		line.LaterLook = htmlLook(later.Verdict.Known(), later.Harmless)
	}
	slices.SortStableFunc(troubled, func(a, b *edgeView) int { return worseFirst(a.Verdict, b.Verdict) })
	var causes []string
	for _, e := range troubled {
		causes = append(append(causes, lists.Map(o.causesOn(e), func(f *result.Finding) string { return joined(": ", f.Path, f.Message) })...), e.Error)
	}
	line.Cause = cmp.Or(slices.Concat(o.problemLines(), causes, []string{o.Why})...)
	if move := o.move(); cluster.ToOpenShift != "" && move != moveAllowed {
		line.Move, line.MoveLook = "Move to "+cluster.ToOpenShift+": "+move, cmp.Or(when(move == moveUnknown, "unknown"), "rejected")
	}
	return line
}

// look marks an operator by its next upgrade. It is empty if there is nothing to judge.
func (o operatorView) look() string {
	switch accepted := o.Verdict == result.Accepted || o.Status == result.UpToDate; {
	case o.Status == result.Stuck, o.Status == result.NoUpgrade:
		return string(result.Rejected)
	case accepted && !o.isClear(0):
		return when(o.fails(), string(result.Conditional))
	case len(o.pkg.edges) > 0:
		return htmlLook(o.pkg.edges[0].Verdict.Known(), o.pkg.edges[0].Harmless)
	case o.Status == result.NotChecked:
		return string(result.Unknown)
	}
	return when(o.Status == result.UpToDate, string(result.Accepted))
}

func (o operatorView) htmlPlan() *htmlPlan {
	return &htmlPlan{
		Why: when(len(o.pkg.Problems) == 0, joined(" ", append([]string{sentence(o.Why)}, lists.Map(o.previewLines(), sentence)...)...)), Problems: o.problemLines(), Unseen: o.Unseen,
		From: o.Bundle, Route: targetsOf(o.pkg.edges), Head: o.Head, Catalog: o.Catalog, Channels: o.Channels,
		Remedies: lists.Map(o.Remedies, func(r result.Remedy) result.Remedy {
			return result.Remedy{Action: o.remedyWords(r), Commands: r.Commands}
		}),
		Detour: lists.Map(o.Detour, func(s result.Step) htmlDetourStep {
			causes := lists.Map(s.Findings, func(f result.Finding) string { return findingLine(&f) })
			return htmlDetourStep{result.Hop{From: s.From, To: s.To}, s.Verdict.Known(), append(causes, nonEmpty(s.Error)...)}
		}),
	}
}
