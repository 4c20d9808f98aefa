package crdcheck_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func widget(t *testing.T, enum string, replacements ...string) []*crdcheck.CRD {
	t.Helper()
	return parse(t, []byte(strings.NewReplacer(replacements...).Replace(fmt.Sprintf(widgetCRD, enum))))
}

func checkAll(t testing.TB, upgrades []crdcheck.Upgrade, options crdcheck.Options) []crdcheck.Result {
	t.Helper()
	results, err := crdcheck.Check(t.Context(), upgrades, options)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func ids(result crdcheck.Result) []string {
	var all []string
	for _, f := range result.Findings {
		all = append(all, f.ID)
	}
	return all
}

// All fixtures share one CRD name, so together they strain what Check remembers.
func TestCompanyJobsAndProofsChangeNoVerdict(t *testing.T) {
	cases := fixture.Cases(t)
	var upgrades []crdcheck.Upgrade
	for _, c := range cases {
		upgrades = append(upgrades, crdcheck.Upgrade{Old: parse(t, c.Old.CRDManifest(t)), New: parse(t, c.New.CRDManifest(t))})
	}
	together := checkAll(t, upgrades, crdcheck.Options{Jobs: 1})
	if diff := cmp.Diff(together, checkAll(t, upgrades, crdcheck.Options{Jobs: 8})); diff != "" {
		t.Errorf("one job against eight:\n%s", diff)
	}
	for i, upgrade := range upgrades {
		alone := check(t, upgrade, crdcheck.Options{SkipProofs: true})
		if alone.Gates != together[i].Gates || !slices.Equal(ids(alone), ids(together[i])) {
			t.Errorf("%s: alone %+v %v, together %+v %v", cases[i].Title(), alone.Gates, ids(alone), together[i].Gates, ids(together[i]))
		}
		if slices.ContainsFunc(alone.Findings, func(f *result.Finding) bool { return f.Impact != "" || f.Witness != nil }) {
			t.Errorf("%s: proved, though proofs are off", cases[i].Title())
		}
	}
}

func TestUpgradesShareACause(t *testing.T) {
	next := widget(t, "safe")
	results := checkAll(t, []crdcheck.Upgrade{
		{Old: widget(t, "fast, safe"), New: next},
		{Old: widget(t, "fast, safe", "type: string", "type: string, description: Another release."), New: next},
		{Old: widget(t, "slow, safe"), New: next},
	}, crdcheck.Options{})
	first, second, third := results[0].Findings[0], results[1].Findings[0], results[2].Findings[0]
	if first != second || first.ID == third.ID {
		t.Errorf("the findings are %s, %s and %s; want the first two shared", first.ID, second.ID, third.ID)
	}
}

func TestSharedFindingIsHarmlessOnlyIfItIsEverywhere(t *testing.T) {
	limited := func(enum string) crdcheck.Upgrade {
		return crdcheck.Upgrade{Old: widget(t, enum), New: widget(t, enum, "type: string", "type: string, maxLength: 4")}
	}
	fits, overflows := limited("fast"), limited("fastest")
	if impact := check(t, fits, crdcheck.Options{}).Findings[0].Impact; impact != result.Harmless {
		t.Fatalf("a bound that every value meets is %s", impact)
	}
	for _, upgrades := range [][]crdcheck.Upgrade{{fits, overflows}, {overflows, fits}} {
		if f := checkAll(t, upgrades, crdcheck.Options{})[0].Findings[0]; f.Impact == result.Harmless {
			t.Errorf("%s is harmless, though it breaks one of its upgrades", f.Message)
		}
	}
}

func TestCRDsAreMatchedByName(t *testing.T) {
	gadget := func(enum string) []*crdcheck.CRD { return widget(t, enum, "widgets", "gadgets", "Widget", "Gadget") }
	checked := check(t, crdcheck.Upgrade{
		Old: slices.Concat(widget(t, "fast"), gadget("slow, safe")),
		New: slices.Concat(gadget("safe"), widget(t, "fast")),
	}, crdcheck.Options{})
	if len(checked.Findings) != 1 || checked.Findings[0].CRD != "gadgets.example.com" || checked.Gates.Preflight != result.Rejected {
		t.Errorf("got %+v with the findings %v", checked.Gates, ids(checked))
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]crdcheck.Options{
		"soon":          {KubeVersion: "soon"},
		"no-such-rule":  {Enable: []string{"no-such-rule"}},
		"field-removed": {Enable: []string{"field-removed"}},
	} {
		if _, err := crdcheck.Check(t.Context(), nil, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", options, err)
		}
	}
}

func TestCheckStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	results, err := crdcheck.Check(ctx, []crdcheck.Upgrade{{New: widget(t, "safe")}}, crdcheck.Options{})
	if !errors.Is(err, context.Canceled) || results != nil {
		t.Errorf("got %v and %v", results, err)
	}
}

func TestVerdictOrder(t *testing.T) {
	order := []result.Verdict{"", result.Accepted, result.Conditional, result.Unknown, result.Rejected}
	for i, a := range order {
		for j, b := range order {
			if a.WorseThan(b) != (i > j) || result.Worst(a, b) != order[max(i, j)] {
				t.Errorf("%q and %q are out of order", a, b)
			}
		}
	}
	if !result.Verdict("of a later release").WorseThan(result.Conditional) {
		t.Error("an unfamiliar verdict passes for a good one")
	}
}
