package survey

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/gate/crdgate"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// weighRivals judges again, with every other copy of its ends, each edge whose
// bundles were found in places that differ. If the copy matters, the edge was
// not checked.
func (s *Survey) weighRivals(ctx context.Context, judged []judgedEdge) error {
	for i := range judged {
		e := &judged[i]
		from, to := s.subject.Contents[e.From], s.subject.Contents[e.To]
		if len(from.Rivals)+len(to.Rivals) == 0 || e.Err != nil {
			continue
		}
		var upgrades []crdgate.Upgrade
		for _, old := range copiesOf(from) {
			for _, next := range copiesOf(to) {
				upgrades = append(upgrades, upgradeOf(old, next))
			}
		}
		results, err := crdgate.Check(ctx, upgrades, s.options.Target, s.verdictsOnly())
		if err != nil {
			return err
		}
		matters := s.storesDifferently(from)
		for _, rival := range results[1:] {
			e.Gates = e.Gates.Combine(rival.Gates, agreed)
			matters = matters || !slices.Equal(s.causes(results[0]), s.causes(rival))
		}
		if matters || s.options.Target.Counting().Verdict(e.Gates) == result.Unknown {
			conflicts := slices.DeleteFunc([]string{to.Conflict, from.Conflict}, func(text string) bool { return text == "" })
			doubt := crdgate.Unchecked(errors.New("the result depends on which copy is right: " + strings.Join(conflicts, ". ")))
			e.Gates, e.Err = e.Gates.Merge(doubt.Gates), doubt.Err
		}
	}
	return nil
}

// copiesOf puts the copy that was used first.
func copiesOf(content Content) []side {
	sides := []side{sideOf(content.Bundle)}
	for _, rival := range content.Rivals {
		sides = append(sides, sideOf(rival))
	}
	return sides
}

// storesDifferently reports copies that would leave clusters with different histories.
func (s *Survey) storesDifferently(content Content) bool {
	copies := copiesOf(content)
	return slices.ContainsFunc(copies[1:], func(rival side) bool {
		return !reflect.DeepEqual(s.historyCRDs(copies[0].crds), s.historyCRDs(rival.crds))
	})
}

func agreed(a, b result.Verdict) result.Verdict {
	if a != b {
		return result.Unknown
	}
	return a
}

// causes lists the IDs of the findings that could fail a run.
func (s *Survey) causes(r crdgate.Result) []string {
	edges, findings := s.gather([]judgedEdge{{Result: r}})
	var ids []string
	for _, f := range s.options.Target.Interpreter(findings).Meaning(&edges[0]).Failing(result.FailOnHazard) {
		ids = append(ids, f.ID)
	}
	return ids
}
