package advice

import (
	"slices"
	"testing"

	"github.com/blang/semver/v4"
	"pgregory.net/rapid"

	"github.com/catalog-audit/catalog-audit/internal/testing/seeded"
)

func TestWidestRangeHoldsExactlyWhatPasses(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var versions []rangeVersion
		for _, text := range []string{"0.9.0", "1.0.0-rc.1", "1.0.0", "1.0.0+2", "1.1.0", "2.0.0-1"} {
			versions = append(versions, rangeVersion{Version: semver.MustParse(text), passes: rapid.Bool().Draw(t, text)})
		}
		versions = append(versions, rangeVersion{Version: semver.MustParse("2.0.0"), candidate: true})
		text := widestRange(slices.Clone(versions))
		within, err := semver.ParseRange(text)
		if text == "" {
			within, err = func(semver.Version) bool { return false }, nil
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range versions {
			twinFails := slices.ContainsFunc(versions, func(twin rangeVersion) bool { return twin.Equals(v.Version) && !twin.passes })
			if within(v.Version) == twinFails {
				t.Errorf("%q is wrong about %s", text, v.Version)
			}
		}
	})
}
