package page

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/doc"
	"github.com/catalog-audit/catalog-audit/internal/render/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/internal/render/text"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// operatorLine is an operator's line in the overview.
type operatorLine struct {
	Namespace string `json:"namespace,omitempty"`
	OLM       string `json:"olm"`
	Runs      string `json:"runs"`
	Next      string `json:"next,omitempty"`
	Standing  string `json:"standing"`
	// Look marks the next upgrade. Later sums up the rest of the route, and LaterLook marks that if it needs attention.
	Later     string `json:"later,omitempty"`
	Look      string `json:"look,omitempty"`
	LaterLook string `json:"laterLook,omitempty"`
	// Move says how the operator hinders the cluster's own upgrade, if it does. MoveLook is the tone of that.
	Move     string `json:"move,omitempty"`
	MoveLook string `json:"moveLook,omitempty"`
}

// operatorPlan is an operator's own page. The route from the bundle From stands between the blocks of Before and After.
type operatorPlan struct {
	Why    string       `json:"why,omitempty"`
	From   string       `json:"from"`
	Route  []string     `json:"route,omitempty"`
	Head   string       `json:"head,omitempty"`
	Before []*doc.Block `json:"before,omitempty"`
	After  []*doc.Block `json:"after,omitempty"`
}

// clusterNews leads the overview of a cluster with its plan.
func clusterNews(r *result.Report, operators []view.Operator) *news {
	n := &news{Headline: say.Sentence(view.ClusterHeadline(operators)), Blocks: doc.Present(unseen(r.Cluster.Unseen)), Asides: text.Images(r)}
	if to := r.Cluster.ToOpenShift; to != "" {
		allowing := len(lists.Filter(operators, func(o view.Operator) bool { return o.MoveWords() == view.MoveAllowed }))
		n.Headline += " The move to OpenShift " + to + " is allowed by " + say.Number(allowing) + " of " + say.Count(len(operators), "operator") + "."
	}
	for _, stage := range lists.Runs(view.PlanSteps(r), func(_, next view.PlanStep) bool { return next.Stage == "" }) {
		steps := lists.Map(stage, func(s view.PlanStep) *doc.Block { return numbered(s.Number, s.Action, s.Commands) })
		n.Blocks = append(n.Blocks, doc.Section(cmp.Or(stage[0].Stage, "The plan"), steps...))
	}
	return n
}

func numbered(number int, action string, commands []string) *doc.Block {
	return doc.Field(strconv.Itoa(number)+".", action, doc.Code("sh", strings.Join(lists.Map(commands, plaintext.Line), "\n")))
}

func items(tone doc.Tone, lines ...string) []*doc.Block {
	return lists.Map(lines, func(line string) *doc.Block { return doc.Item(line).In(tone) })
}

func unseen(lines []string) *doc.Block {
	return doc.Section("Not seen", items(doc.Unsure, lines...)...)
}

func (b *block) addOperator(o view.Operator) {
	line, s := b.addSheet(b.report, o.View, o.View.Package)
	line.Installation, line.Operator, s.Plan = o.View.Installation, lineOf(o, b.report.Cluster), planOf(o)
	b.listed[olmOf(b.report.Settings.OLM)] = position{Packages: []*row{line}}
}

func lineOf(o view.Operator, cluster *result.Cluster) *operatorLine {
	line := &operatorLine{Namespace: o.Namespace, OLM: olmOf(o.OLM), Runs: o.Runs(), Next: o.NextLabel(), Look: look(o)}
	line.Standing, line.Later = o.Standing()
	if later := o.View.WorstEdge(o.View.Upgrades[min(1, len(o.View.Upgrades)):]); later != nil {
		line.LaterLook = lookOf(later.Verdict.Known(), later.Harmless)
	}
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
		return lookOf(o.View.Upgrades[0].Verdict.Known(), o.View.Upgrades[0].Harmless)
	case o.Status == result.NotChecked:
		return string(result.Unknown)
	}
	return say.If(o.Status == result.UpToDate, string(result.Accepted))
}

func planOf(o view.Operator) *operatorPlan {
	var remedies []*doc.Block
	for i, remedy := range o.Remedies {
		remedies = append(remedies, numbered(i+1, o.RemedyWords(remedy), remedy.Commands))
	}
	// The report has no edges for a detour, so its causes are given in words.
	detour := lists.Map(o.Detour, func(s result.Step) *doc.Block {
		causes := lists.Map(s.Findings, func(f result.Finding) *doc.Block { return doc.Text(view.FindingLine(&f)) })
		return doc.Item(o.View.Hop(s.From, s.To)+" is "+string(s.Verdict.Known()), append(causes, doc.Text(s.Error))...).In(doc.Tone(s.Verdict.Known()))
	})
	return &operatorPlan{
		Why:  say.If(len(o.View.Problems) == 0, say.Join(" ", append([]string{say.Sentence(o.Why)}, lists.Map(o.PreviewLines(), say.Sentence)...)...)),
		From: o.Bundle, Route: view.TargetsOf(o.View.Upgrades), Head: o.Head, Before: doc.Present(append(items(doc.Bad, o.ProblemLines()...), unseen(o.Unseen))...),
		After: doc.Present(doc.Section("What to do", remedies...), doc.Section("A way round", detour...),
			doc.Section("Where it comes from", doc.Value("Catalog:", o.Catalog), doc.Value("Channels:", strings.Join(o.Channels, ", ")), doc.Value("Head:", o.View.Label(o.Head)))),
	}
}
