package engine

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/assess/plan"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// shelf is the catalogs that stand for a cluster's: those that were given, or else its own images.
type shelf struct {
	sources *source.Sources
	state   *cluster.State
	given   []*source.Catalog
	// release is set if these are the catalogs of the OpenShift release that the cluster moves to.
	release string
	pulled  memo.Table[string, pulled]
	indexes memo.Table[*source.Catalog, *dependencies.Index]
}

type pulled struct {
	*source.Catalog
	err error
}

func (a *clusterAudit) shelfOf(given ...*source.Catalog) *shelf {
	return &shelf{sources: a.sources, state: a.state, given: given}
}

// catalogFor picks the catalog of an OpenShift release, if the source has one for each.
func catalogFor(ctx context.Context, opened *source.Source, openShift string) (*source.Catalog, error) {
	if len(opened.Releases) > 0 && !slices.Contains(opened.Releases, openShift) {
		return nil, fmt.Errorf("%s has catalogs for OpenShift %s, and the cluster is not known to run one of those; pass --openshift, or name one catalog",
			opened.Origin.Source, release.Words(opened.Releases))
	}
	catalogs, err := opened.Catalogs(ctx, []string{openShift})
	if err != nil {
		return nil, err
	}
	return catalogs[0], nil
}

// releaseTag is how the images of OpenShift's catalogs end.
var releaseTag = regexp.MustCompile(`:v\d\.\d+$`)

func (s *shelf) pull(ctx context.Context, c cluster.Catalog) pulled {
	image := c.Image
	switch {
	case image == "":
		return pulled{err: fmt.Errorf("%s names no image; pass its content as SOURCE", c)}
	case s.release != "" && !releaseTag.MatchString(c.Tagged):
		return pulled{err: fmt.Errorf("the image of %s has no tag such as v%s; pass that release's catalog as SOURCE", c, s.release)}
	case s.release != "":
		image = releaseTag.ReplaceAllString(c.Tagged, ":v"+s.release)
	}
	return s.pulled.Get(image, func() pulled {
		// The prefix keeps a cluster from naming a local file.
		opened, err := s.sources.Catalog(ctx, "docker://"+strings.TrimPrefix(image, "docker://"))
		if err != nil {
			return pulled{err: fmt.Errorf("%w; or pass the catalog as SOURCE", err)}
		}
		offered, err := catalogFor(ctx, opened, "")
		return pulled{offered, err}
	})
}

// offers lists the catalogs that an operator may upgrade from.
func (s *shelf) offers(ctx context.Context, o *cluster.Operator) []plan.Offer {
	if o.Name == "" {
		return []plan.Offer{{}}
	}
	if o.OLM == result.V0 && !o.Catalog.VisibleTo(o) {
		return []plan.Offer{{Missing: "OLM does not look in its " + o.Catalog.String() + ", which is neither in its namespace nor a global one that its OperatorGroup allows", Problem: rule.PackageGone}}
	}
	serving := lists.Filter(s.state.Catalogs, func(c cluster.Catalog) bool { return c.Serves(o) })
	if o.OLM == result.V1 && len(serving) == 0 && slices.ContainsFunc(s.state.Catalogs, func(c cluster.Catalog) bool { return c.Namespace == "" }) {
		return []plan.Offer{{Missing: "no ClusterCatalog that is available matches its selector", Problem: rule.NoSuccessor}}
	}
	if len(s.given) > 0 {
		return lists.Map(s.givenOffers(ctx, o), func(offer plan.Offer) plan.Offer {
			offer.Doubt, offer.Assumed = s.doubtOf(o, serving, offer), o.OLM == result.V1 && offer.Priority <= anyCatalog
			return offer
		})
	}
	var offers []plan.Offer
	for _, c := range serving {
		if image := s.pull(ctx, c); image.err != nil {
			offers = append(offers, plan.Offer{Priority: c.Priority, Missing: image.err.Error(), Problem: rule.NotChecked})
		} else {
			offers = append(offers, s.offerOf(ctx, image.Catalog, o, c.Priority))
		}
	}
	if len(offers) == 0 {
		missing := "no ClusterCatalog was seen that it selects"
		if o.OLM == result.V0 {
			missing = "its " + o.Catalog.String() + " was not seen"
		}
		return []plan.Offer{{Missing: missing + "; pass the catalog as SOURCE", Problem: rule.NotChecked}}
	}
	return offers
}

// anyCatalog is the priority of a source that is named after no catalog. It is below any that a cluster can set.
const anyCatalog = math.MinInt32

// givenOffers matches sources to the cluster's catalogs by image or by name. Those
// that match none may stand for any, and the first counts most.
func (s *shelf) givenOffers(ctx context.Context, o *cluster.Operator) []plan.Offer {
	var matched, unmatched []plan.Offer
	for i, given := range s.given {
		namesakes := lists.Filter(s.state.Catalogs, func(c cluster.Catalog) bool { return standsFor(given.Origin.Source, c) })
		if j := slices.IndexFunc(namesakes, func(c cluster.Catalog) bool { return c.Serves(o) }); j >= 0 {
			matched = append(matched, s.offerOf(ctx, given, o, namesakes[j].Priority))
		} else if len(namesakes) == 0 && given.Has(o.Package) {
			unmatched = append(unmatched, s.offerOf(ctx, given, o, anyCatalog-i))
		}
	}
	switch {
	case o.OLM == result.V0 && len(matched) > 0:
		return matched[:1]
	case len(unmatched) > 1:
		s.sources.Warn(fmt.Sprintf("several sources have %s, and %s was taken; name each file or folder after its catalog on the cluster", o.Package, unmatched[0].Source))
		return append(matched, unmatched[0])
	case len(matched)+len(unmatched) > 0:
		return append(matched, unmatched...)
	case s.release != "":
		return []plan.Offer{{Missing: "no catalog that was given for OpenShift " + s.release + " has the package", Problem: rule.PackageGone}}
	}
	return []plan.Offer{{Missing: "no source that may stand for its catalog has the package; add the one that it comes from", Problem: rule.NotChecked}}
}

// doubtOf says which catalog OLM might take in place of an offer, or lacks altogether.
func (s *shelf) doubtOf(o *cluster.Operator, serving []cluster.Catalog, offer plan.Offer) string {
	if o.OLM == result.V0 && len(serving) == 0 && slices.ContainsFunc(s.state.Catalogs, func(c cluster.Catalog) bool { return c.Namespace != "" }) {
		return "its " + o.Catalog.String() + ", without which OLM upgrades nothing in the namespace"
	}
	preferred := lists.Filter(serving, func(c cluster.Catalog) bool { return c.Priority >= offer.Priority && !s.has(c) })
	if len(serving) < 2 || len(preferred) == 0 {
		return ""
	}
	return strings.Join(lists.Map(preferred, cluster.Catalog.String), " and ") + ", which OLM prefers, or refuses as a tie, if the package is there too"
}

func (s *shelf) has(c cluster.Catalog) bool {
	return slices.ContainsFunc(s.given, func(given *source.Catalog) bool { return standsFor(given.Origin.Source, c) })
}

func standsFor(name string, c cluster.Catalog) bool {
	name = strings.TrimPrefix(name, "docker://")
	base := filepath.Base(name)
	return name == c.Image || name == c.Tagged || base == c.Name || strings.TrimSuffix(base, filepath.Ext(base)) == c.Name
}

func (s *shelf) offerOf(ctx context.Context, c *source.Catalog, o *cluster.Operator, priority int) plan.Offer {
	offer := plan.Offer{Source: c.Origin.Source, Priority: priority}
	gone := plan.Offer{Source: offer.Source, Priority: priority, Missing: "the package is not in " + offer.Source, Problem: rule.PackageGone}
	if !c.Has(o.Package) {
		return gone
	}
	var err error
	offer.Package, err = s.sources.Package(ctx, o.Package).In(ctx, c)
	if err != nil {
		offer.Package, offer.Missing, offer.Problem = nil, err.Error(), rule.NotChecked
	} else if i := slices.IndexFunc(offer.Package.Notices, func(p catalog.Notice) bool { return rule.IsGap(p.Kind) && p.Kind != rule.UnknownKey }); i >= 0 {
		offer.Package, offer.Missing, offer.Problem = nil, offer.Package.Notices[i].Message, rule.NotChecked
	} else if len(offer.Package.Bundles)+len(offer.Package.Channels) == 0 { // a repository has it for other releases only
		gone.Missing += " for that release of OpenShift"
		return gone
	}
	return offer
}
