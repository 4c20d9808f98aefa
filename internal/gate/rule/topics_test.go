package rule_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
)

func idsOf(t *testing.T, topics []rule.Topic) (ids []string) {
	for _, topic := range topics {
		for _, entry := range topic.Entries {
			ids = append(ids, entry.ID)
			if !strings.HasSuffix(entry.Meaning, ".") || !strings.HasSuffix(entry.Why, ".") || !strings.HasSuffix(entry.Fix, ".") || entry.Problem != (entry.Effect != "") {
				t.Errorf("%s is not fully explained: %+v", entry.ID, entry)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

func TestEveryRuleHasOneTopic(t *testing.T) {
	if diff := cmp.Diff(rule.IDs(), idsOf(t, rule.FindingTopics())); diff != "" {
		t.Error(diff)
	}
}

// The kinds are plain strings, so the test finds them in the files that declare them.
func TestEveryKindOfProblemIsExplained(t *testing.T) {
	const constant = `(?m)^(?:\t|const )[A-Z]\w+ += "([a-z-]+)"$`
	var declared []string
	for file, pattern := range map[string]string{"defects.go": constant, "sources.go": constant, "../../../pkg/graph/problems.go": `g\.report\("([a-z-]+)"`} {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
			declared = append(declared, match[1])
		}
	}
	slices.Sort(declared)
	if diff := cmp.Diff(slices.Compact(declared), idsOf(t, rule.ProblemTopics())); diff != "" {
		t.Errorf("-declared +explained:\n%s", diff)
	}
}

func TestWhatEachKindOfProblemDoesToARun(t *testing.T) {
	var fatal, gaps, others []string
	for _, kind := range idsOf(t, rule.ProblemTopics()) {
		switch {
		case rule.IsFatal(kind):
			fatal = append(fatal, kind)
		case rule.IsGap(kind):
			gaps = append(gaps, kind)
		case slices.Contains(rule.Waivable(), kind):
			others = append(others, kind)
		}
	}
	want := [][]string{
		strings.Fields(`catalog cycle duplicate-channel duplicate-entry duplicate-version empty-channel invalid-range invalid-version
			missing-bundle no-channel no-head off-chain several-heads`),
		strings.Fields("change-not-judged unknown-key unreadable unresolved-image"),
		strings.Fields("blocks-openshift channel-gone left-out no-successor not-checked package-gone stranded stuck upgrade-first"),
	}
	if diff := cmp.Diff(want, [][]string{fatal, gaps, others}); diff != "" {
		t.Error(diff)
	}
}
