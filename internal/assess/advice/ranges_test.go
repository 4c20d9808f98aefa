package advice

import (
	"testing"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func drawVersions(t *rapid.T) []rangeVersion {
	versions, passing := map[string]string{"new": "2.0.0"}, sets.New[string]()
	for _, text := range []string{"0.9.0", "1.0.0-rc.1", "1.0.0", "1.0.0+2", "1.1.0", "2.0.0-1"} {
		if versions[text] = text; rapid.Bool().Draw(t, text) {
			passing.Insert(text)
		}
	}
	all := ordered(versions, "new", passing)
	for _, v := range all {
		if twins := v.String() == "1.0.0" || v.String() == "1.0.0+2"; v.passes != (passing.Has(v.String()) && (!twins || passing.HasAll("1.0.0", "1.0.0+2"))) {
			t.Fatalf("%s passes: %t", v, v.passes)
		}
	}
	return all
}

func parseRange(t *rapid.T, text string) semver.Range {
	if text == "" {
		return func(semver.Version) bool { return false }
	}
	within, err := semver.ParseRange(text)
	if err != nil {
		t.Fatal(err)
	}
	return within
}

func TestWidestRangeHoldsExactlyWhatPasses(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		versions := drawVersions(t)
		text := widestRange(versions)
		for _, v := range versions {
			if parseRange(t, text)(v.Version) != v.passes {
				t.Errorf("%q is wrong about %s", text, v.Version)
			}
		}
	})
}

func TestANarrowedRangeLosesOnlyWhatFails(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		given := rapid.SampledFrom([]string{
			"<2.0.0", ">=0.5.0 <2.0.0", ">= 0.9.0 <= 1.1.0", ">0.9.0", "<2.0.0 >=1.0.0", "1.1.0 || >=0.1.0 <1.0.0", ">=0.1.x <2.0.0", "<2.0.0 !1.0.0", ">=0.1.0 <0.8.0 || =1.0.0",
		}).Draw(t, "range")
		versions := drawVersions(t)
		text := narrowedRange(given, versions)
		for _, v := range append(versions, rangeVersion{Version: semver.MustParse("0.6.0"), passes: true}) { // a pruned one
			if parseRange(t, text)(v.Version) != (v.passes && parseRange(t, given)(v.Version)) {
				t.Errorf("%q, narrowed to %q, is wrong about %s", given, text, v.Version)
			}
		}
	})
}
