package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// extension holds the fields that are read of a ClusterExtension.
type extension struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Namespace string `json:"namespace"`
		Account   struct {
			Name string `json:"name"`
		} `json:"serviceAccount"`
		Source struct {
			Catalog struct {
				PackageName string                `json:"packageName"`
				Channels    []string              `json:"channels"`
				Version     string                `json:"version"`
				Selector    *metav1.LabelSelector `json:"selector"`
				Policy      string                `json:"upgradeConstraintPolicy"`
			} `json:"catalog"`
		} `json:"source"`
		Install struct {
			Preflight struct {
				CRDUpgradeSafety struct {
					Enforcement string `json:"enforcement"`
				} `json:"crdUpgradeSafety"`
			} `json:"preflight"`
		} `json:"install"`
		Config struct {
			Inline struct {
				WatchNamespace string `json:"watchNamespace"`
			} `json:"inline"`
		} `json:"config"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Install    struct {
			Bundle struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"bundle"`
		} `json:"install"`
	} `json:"status"`
}

// clusterCatalog holds the fields that are read of a ClusterCatalog.
type clusterCatalog struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Priority     int         `json:"priority"`
		Availability string      `json:"availabilityMode"`
		Source       imageSource `json:"source"`
	} `json:"spec"`
	Status struct {
		Resolved imageSource `json:"resolvedSource"`
	} `json:"status"`
}

type imageSource struct {
	Image struct {
		Ref string `json:"ref"`
	} `json:"image"`
}

// readExtensions returns the error of listing ClusterExtensions.
func (s *State) readExtensions(ctx context.Context) error {
	extensions, err := listAll[extension](ctx, s, clusterExtensions)
	s.noteRoots(clusterExtensions, err, result.V1, slices.ContainsFunc(slices.Collect(maps.Values(s.crds)), func(d *definition) bool { return d.extension != "" }))
	catalogs, catalogsErr := listAll[clusterCatalog](ctx, s, clusterCatalogs)
	if len(extensions) > 0 {
		s.noteNeeded(Gap{clusterCatalogs, catalogsErr, result.V1, Status}, OnlyFindings)
	}
	for i := range extensions {
		s.Operators = append(s.Operators, s.extended(&extensions[i]))
	}
	for _, c := range catalogs {
		s.Catalogs = append(s.Catalogs, Catalog{
			CatalogName: CatalogName{Name: c.Name}, Image: cmp.Or(c.Status.Resolved.Image.Ref, c.Spec.Source.Image.Ref), Tagged: c.Spec.Source.Image.Ref,
			Priority: c.Spec.Priority, Unavailable: c.Spec.Availability == "Unavailable",
			Labels: labels.Merge(c.Labels, labels.Set{"olm.operatorframework.io/metadata.name": c.Name}),
		})
	}
	return err
}

func (s *State) extended(x *extension) *Operator {
	wanted, installed := x.Spec.Source.Catalog, x.Status.Install.Bundle
	o := &Operator{
		Package: wanted.PackageName, OLM: result.V1, Name: x.Name, Namespace: x.Spec.Namespace, Bundle: installed.Name, Version: installed.Version,
		Channels: wanted.Channels, Range: wanted.Version, SelfCertified: wanted.Policy == "SelfCertified", Watched: []string{x.Spec.Config.Inline.WatchNamespace},
		PreflightOff: x.Spec.Install.Preflight.CRDUpgradeSafety.Enforcement == "None", Selector: labels.Everything(),
	}
	if c := meta.FindStatusCondition(x.Status.Conditions, "Progressing"); c != nil && (c.Reason == "Retrying" || c.Reason == "Blocked" || c.Status == metav1.ConditionFalse && c.Reason != "Succeeded") {
		state := "Blocked"
		if c.Reason == "Retrying" {
			state = c.Reason
		}
		o.Stuck = trouble(state, c.Message, "its ClusterExtension")
		o.HalfApplied = o.Bundle != "" && (strings.Contains(c.Message, "cannot patch") || strings.Contains(c.Message, "failed to create resource"))
		if o.HalfApplied {
			o.Stuck += ". OLM takes back nothing that it has applied, so the new Deployment may be what runs, while the status names " + o.Bundle
		}
	}
	if name := x.Spec.Account.Name; name != "" {
		o.Account = &Account{Name: name, Refused: strings.Contains(o.Stuck, cannotGrant) || strings.Contains(o.Stuck, cannotGet)}
	}
	if wanted.Selector != nil {
		selector, err := metav1.LabelSelectorAsSelector(wanted.Selector)
		if err != nil {
			selector, o.Stuck = labels.Nothing(), "its selector is invalid"
		}
		o.Selector = selector
	}
	for _, name := range slices.Sorted(maps.Keys(s.crds)) {
		if s.crds[name].extension == x.Name {
			o.CRDs = append(o.CRDs, name)
		}
	}
	return o
}
