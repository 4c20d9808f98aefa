package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// frozenFields finds the updates that the API server refuses.
func frozenFields(found *findings, old gate.Installation, next *Bundle) {
	for _, is := range next.Objects {
		for _, was := range old.Objects {
			for _, change := range refusedChanges(was, is, was.Only) {
				id := rule.ImmutableChanged
				if change.path == gate.PathSelector {
					id = rule.SelectorChanged
				}
				found.add(id, change.finding(result.Rejected))
			}
		}
		for _, left := range old.Leftovers {
			olms, _ := left.Outlives()
			for _, change := range refusedChanges(left.Object, is, olms) {
				f := change.finding(result.Conditional)
				f.Message += ", on clusters that still have it from " + left.From
				found.add(rule.ImmutableHistory, f)
			}
		}
	}
}

// RefusedUpdates lists the objects of an installation that cannot be updated to those of a bundle.
func RefusedUpdates(old gate.Installation, next *Bundle) []gate.Object {
	return slices.DeleteFunc(slices.Clone(old.Objects), func(was gate.Object) bool {
		return !slices.ContainsFunc(next.Objects, func(is gate.Object) bool { return len(refusedChanges(was, is, was.Only)) > 0 })
	})
}

// change is a new value in a frozen field.
type change struct {
	object        gate.Object
	olms          gate.OLMs
	path, was, is string
}

// refusedChanges lists the changes to an object that the API server refuses. The object exists only under the given OLMs.
func refusedChanges(was, is gate.Object, exists gate.OLMs) []change {
	olms, shared := common(exists, is.Only)
	if was.Key() != is.Key() || !shared {
		return nil
	}
	var changes []change
	for _, field := range was.Frozen {
		var value string
		if i := slices.IndexFunc(is.Frozen, func(f gate.Field) bool { return f.Path == field.Path }); i >= 0 {
			value = is.Frozen[i].Value
		}
		// A Service whose manifest names no address keeps the one that it has.
		if value != field.Value && (value != "" || field.Path == gate.PathData) {
			changes = append(changes, change{is, olms, field.Path, field.Value, value})
		}
	}
	return changes
}

func (c change) finding(v result.Verdict) result.Finding {
	subject := nameOf(c.object)
	f := result.Finding{Gates: under(c.olms, v), Detail: reports(c.olms, c.reportedByV0(), c.reportedByV1())}
	switch {
	case c.path != gate.PathData:
		f.Old, f.New = rule.Fact(subject+": "+c.path+": "+c.was), rule.Fact(subject+": "+c.path+": "+c.is)
		f.Message = fmt.Sprintf("%s: %s is immutable, and changed from %s to %s", subject, c.path, c.show(c.was), c.show(c.is))
	case c.is == "":
		f.New, f.Message = rule.Fact(subject+": immutable"), subject+" is no longer marked immutable, which cannot be undone"
	default:
		f.New, f.Message = rule.Fact(subject+": data"), subject+" is marked immutable, and its data changed"
	}
	return f
}

func (c change) show(value string) string {
	var selector *metav1.LabelSelector
	if c.path == gate.PathSelector && json.Unmarshal([]byte(value), &selector) == nil {
		if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
			return "{" + parsed.String() + "}"
		}
	}
	return cmp.Or(value, "an assigned address")
}

// refusal is the API server's part of the message.
func (c change) refusal() string {
	switch c.path {
	case gate.PathRoleRef:
		return "cannot change roleRef"
	case gate.PathClusterIP:
		return "may not change once set"
	case gate.PathPriority:
		return "may not be changed in an update"
	}
	return "field is immutable"
}

func (c change) reportedByV0() string {
	step := "error updating " + strings.ToLower(c.object.Kind)
	switch c.object.Kind {
	case "Deployment":
		step = "install strategy failed"
	case "PriorityClass":
		step = "error updating unstructured object"
	}
	return step + " ... " + c.refusal()
}

func (c change) reportedByV1() string {
	return fmt.Sprintf("cannot patch %q with kind %s ... %s", c.object.Name, c.object.Kind, c.refusal())
}
