package advice

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestPhrasesFoldWhatDiffersOnlyInItsBundle(t *testing.T) {
	all := tally{}
	for _, bundle := range []string{"w.v1.10.0", "w.v1.9.0", "w.v1.2.0"} {
		all.add(trouble{stranded: bundle, channel: "stable"}.subject(), "4.22", "4.21")
		all.add(trouble{Hop: result.Hop{From: bundle, To: "w.v2.0.0"}}.subject(), "4.20", "4.21", "4.22")
	}
	all.add(trouble{stranded: "w.v1.0.0", channel: "stable"}.subject(), "4.22")
	all.add(trouble{problem: "several-heads", channel: "fast"}.subject(), "4.20", "4.21", "4.22")
	all.add(trouble{problem: "unreadable"}.subject(), "4.20", "4.21", "4.22")
	want := []string{
		"the channel fast (problem: several-heads)",
		"the package (problem: unreadable)",
		"the route from w.v1.0.0 to the head of channel stable, on OpenShift 4.22",
		"the routes from w.v1.2.0, w.v1.9.0 and w.v1.10.0 to the head of channel stable, on OpenShift 4.21-4.22",
		"the upgrades from w.v1.2.0, w.v1.9.0 and w.v1.10.0 to w.v2.0.0",
	}
	if diff := cmp.Diff(want, all.phrases(3)); diff != "" {
		t.Error(diff)
	}
}
