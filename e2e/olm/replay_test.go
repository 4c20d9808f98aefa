package olm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Sound upgrades pass through trouble for a moment, and a busy machine draws that
// out. So an unexpected refusal is tried again with the long grace.
const shortGrace, longGrace = 2 * time.Second, 20 * time.Second

// errNoStart marks a setting that no cluster can be in, such as one whose source does not install.
var errNoStart = errors.New("the upgrade cannot start")

// stall is the refusal of which OLM says nothing.
var stall = &cluster.Refusal{Message: "OLM makes no plan and reports nothing"}

// outcome is the verdict that the clusters give, and their refusal if it is not accepted.
type outcome struct {
	verdict result.Verdict
	refusal string
	// untried means that some harsher setting could not be set up.
	untried bool
}

// needsConversion reports a failure that comes of the cluster's having no pod to answer a conversion webhook.
func needsConversion(failure string) bool {
	return strings.Contains(failure, "conversion webhook for ")
}

// whyUntried explains the verdict unknown.
func (o outcome) whyUntried() string {
	if needsConversion(o.refusal) {
		return "it needs a conversion webhook"
	}
	return "the source does not install here"
}

// observe tries an upgrade in each setting. It is rejected if it fails in the
// first, conditional if it fails in another, and unknown if it cannot start.
func (u upgrade) observe(t *testing.T, c *cluster.Cluster, settings []setting, try func(setting) error) outcome {
	t.Helper()
	untried := false
	for i, s := range settings {
		err := afresh(t, c, s, try)
		if errors.Is(err, context.DeadlineExceeded) {
			// OLM has races of its own, and one that hangs has given no answer.
			u.tally.note(t, "retried: OLM gave no answer in time", err)
			err = afresh(t, c, s, try)
		}
		if err == nil {
			t.Logf("%s: succeeds", s.name)
			continue
		}
		t.Logf("%s: %.600v", s.name, err)
		switch {
		case u.optional && needsConversion(err.Error()), errors.Is(err, errNoStart) && i == 0:
			return outcome{verdict: result.Unknown, refusal: err.Error()}
		case !isRefusal(err):
			t.FailNow()
		case errors.Is(err, errNoStart):
			untried = true
		case i == 0:
			return outcome{verdict: result.Rejected, refusal: err.Error()}
		default:
			return outcome{verdict: result.Conditional, refusal: err.Error()}
		}
	}
	return outcome{verdict: result.Accepted, untried: untried}
}

func afresh(t *testing.T, c *cluster.Cluster, s setting, try func(setting) error) error {
	t.Helper()
	must(t, c.Reset(t.Context()))
	for _, crd := range s.standIns() {
		must(t, c.AddCRD(t.Context(), crd))
	}
	return try(s)
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*cluster.Refusal](err)
	return refused
}

// underOLM has classic OLM take the upgrade. The expected verdict decides only
// what is tried first, and whether a second, more patient try is made.
func (u upgrade) underOLM(t *testing.T, c *cluster.Cluster, expected result.Verdict) (seen outcome) {
	t.Helper()
	for _, grace := range []time.Duration{shortGrace, longGrace} {
		settings, _ := u.settings()
		if grace == shortGrace && expected == result.Accepted && len(u.resources) > 0 {
			// What passes with custom resources passes without.
			settings = settings[1:]
		}
		seen = u.observe(t, c, settings, func(s setting) error {
			o, err := u.prepare(t, c, s, grace)
			if err != nil {
				return fmt.Errorf("%w: %w", errNoStart, err)
			}
			return o.reach(t.Context(), u.narrowed(u.from, u.to), u.to, grace)
		})
		if grace == longGrace || seen.verdict == result.Unknown && needsConversion(seen.refusal) || !seen.verdict.WorseThan(expected) {
			break
		}
		u.tally.note(t, "retried: classic OLM did worse than expected, and was given more time", seen.refusal)
	}
	return seen
}

// sourceName names the CatalogSource of the catalog under test.
const sourceName = "tested"

// operator is a package that is installed through classic OLM.
type operator struct{ *cluster.Subscription }

// prepare brings a cluster to the start of the upgrade.
func (u upgrade) prepare(t *testing.T, c *cluster.Cluster, s setting, grace time.Duration) (o operator, err error) {
	t.Helper()
	ctx := t.Context()
	namespace, err := c.NewNamespace(ctx, s.mode)
	must(t, err)
	if s.elsewhere != nil {
		must(t, namespace.Serve(ctx, "elsewhere", s.elsewhere.served()))
	}
	path := slices.Concat(s.history, []string{u.from})
	for i, name := range path {
		offer := u.narrowed(slices.Concat(path[max(0, i-1):i+1], s.neighbours)...)
		if i == 0 {
			must(t, namespace.Serve(ctx, sourceName, offer.served()))
			o, err = u.install(ctx, namespace, name, grace)
		} else {
			err = o.reach(ctx, offer, name, grace)
		}
		if err != nil {
			return o, fmt.Errorf("%s: %w", name, err)
		}
	}
	// OLM has installed those that the source needs.
	for _, name := range filter(s.neighbours, func(name string) bool { return !namespace.Runs(name) }) {
		if _, err := u.install(ctx, namespace, name, grace); err != nil {
			return o, fmt.Errorf("%s: %w", name, err)
		}
	}
	s.markStored(t, c)
	for _, resource := range s.resources {
		if err := namespace.Store(ctx, resource); isRefusal(err) {
			t.Logf("the old CRDs do not take a resource: %.200v", err)
		} else if err != nil {
			return o, err
		}
	}
	return o, nil
}

func (s setting) markStored(t *testing.T, c *cluster.Cluster) {
	t.Helper()
	for _, stored := range s.stored {
		must(t, c.MarkStored(t.Context(), stored.crd, stored.version))
	}
}

func (c catalog) install(ctx context.Context, namespace *cluster.Namespace, name string, grace time.Duration) (operator, error) {
	pkg := c.bundle(name).Package
	subscription, err := namespace.Subscribe(ctx, sourceName, pkg, c.defaultChannel(pkg), name)
	if err != nil {
		return operator{}, err
	}
	o := operator{subscription}
	return o, o.approveUpTo(ctx, name, grace)
}

// reach offers a new catalog, and lets OLM work until it has installed the named bundle.
func (o operator) reach(ctx context.Context, offer catalog, name string, grace time.Duration) error {
	if err := o.Serve(ctx, sourceName, offer.served()); err != nil {
		return err
	}
	return o.approveUpTo(ctx, name, grace)
}

// approveUpTo also approves the plans by which other packages go first.
func (o operator) approveUpTo(ctx context.Context, name string, grace time.Duration) error {
	for {
		plan, err := o.Next(ctx)
		if err != nil {
			return err
		}
		if plan == nil {
			return stall
		}
		if err := plan.Approve(ctx, grace); err != nil || slices.Contains(plan.Bundles, name) {
			return err
		}
	}
}
