package view

import (
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// PlanStep is a numbered step of a cluster's plan, in every format.
type PlanStep struct {
	// Stage is a heading, on the first step that it applies to.
	Stage    string   `json:"stage,omitempty"`
	Number   int      `json:"number"`
	Action   string   `json:"action"`
	Commands []string `json:"commands,omitempty"`
	// Separate means that each command is for one object, so that a list of them can be shortened.
	Separate bool `json:"-"`
}

// PlanSteps joins the entries of a plan that share a number.
func PlanSteps(r *result.Report) (steps []PlanStep) {
	last := ""
	for _, entries := range lists.Runs(planOf(r), func(a, b result.PlanStep) bool { return a.Number == b.Number }) {
		first := entries[0]
		step := PlanStep{Number: first.Number, Action: say.Sentence(first.Action), Separate: first.Separate}
		step.Commands = slices.Concat(lists.Map(entries, func(e result.PlanStep) []string { return e.Commands })...)
		if stage := stageWords(first); stage != last {
			step.Stage, last = stage, stage
		}
		steps = append(steps, step)
	}
	return steps
}

// planOf lists each operator's remedies for a report that was saved with no plan.
func planOf(r *result.Report) []result.PlanStep {
	if r.Plan != nil {
		return r.Plan
	}
	var plan []result.PlanStep
	for _, o := range Operators(r) {
		for _, remedy := range o.Remedies {
			plan = append(plan, result.PlanStep{Number: len(plan) + 1, Action: o.Title() + ": " + o.RemedyWords(remedy), Commands: remedy.Commands, Separate: remedy.Separate})
		}
	}
	return plan
}

func stageWords(s result.PlanStep) string {
	on := say.If(s.OpenShift != "", ", on OpenShift "+s.OpenShift)
	return map[result.When]string{result.BeforeMove: "Before the move" + on, result.Move: "The move", result.AfterMove: "After the move" + on}[s.When]
}

// Mirrored is the bundle images that the routes take on one release of OpenShift.
type Mirrored struct {
	Title  string   `json:"title"`
	Images []string `json:"images"`
}

// ImagesToMirror has an entry for each stage of a move.
func ImagesToMirror(r *result.Report) (stages []Mirrored) {
	var steps []result.Step
	for _, o := range r.Installed {
		steps = slices.Concat(steps, o.Route, o.Detour)
	}
	slices.SortStableFunc(steps, func(a, b result.Step) int { return release.Compare(a.OpenShift, b.OpenShift) })
	for _, stage := range lists.Runs(steps, func(a, b result.Step) bool { return a.OpenShift == b.OpenShift }) {
		var images []string
		for _, s := range stage {
			images = append(append(images, s.Image), lists.Map(s.Dependencies, func(b result.Bundle) string { return b.Image })...)
		}
		if images = slices.Compact(slices.Sorted(slices.Values(say.NonEmpty(images...)))); len(images) > 0 && r.Cluster.ToOpenShift != "" {
			stages = append(stages, Mirrored{"Bundle images to mirror" + say.If(stage[0].OpenShift != "", " for the upgrades on OpenShift "+stage[0].OpenShift), images})
		}
	}
	return stages
}
