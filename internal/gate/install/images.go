package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func containersOf(spec *v1alpha1.ClusterServiceVersionSpec) (all []*corev1.Container) {
	for _, p := range podsOf(spec) {
		all = append(all, p.containers()...)
	}
	return all
}

// Images asks the registries about the images that a bundle's Deployments run, if the target
// has a way to ask. old is the installed CSV's spec, and may be nil.
func (c *Checker) Images(old *v1alpha1.ClusterServiceVersionSpec, b *Bundle) []result.Finding {
	if c.target.Images == nil || b.Content == nil {
		return nil
	}
	var found findings
	for _, container := range containersOf(b.Spec) {
		// A reference must not hold a login. If one does, keep it out of the report.
		shown := container.Image
		if at := strings.LastIndex(shown[:max(0, strings.LastIndex(shown, "/"))], "@"); at >= 0 {
			shown = shown[at+1:]
		}
		// The fact is hashed into the finding's ID, so it must not be reworded.
		unavailable := func(fact, message, reported string) {
			found.add(rule.ImageUnavailable, result.Finding{
				New: rule.Fact(shown + ": " + fact), Message: fmt.Sprintf("the image %q %s", shown, message), Detail: []string{"The pod reports: " + reported},
			})
		}
		switch image := c.target.Images(container.Image); {
		case image.Malformed:
			unavailable("invalid", "is not named by a valid reference", "InvalidImageName")
		case image.Gone:
			unavailable("gone", "is not in its registry", "ErrImagePull ... manifest unknown, and then: ImagePullBackOff")
		case image.Err != nil:
			found.add(rule.ImageNotChecked, result.Finding{New: rule.Fact(shown), Message: fmt.Sprintf("the image %q was not checked: %v", shown, image.Err)})
		case len(image.Architectures) > 0:
			for _, lacking := range sets.List(sets.New(b.Architectures...).Union(c.architecturesOf(old, container.Name)).Delete(image.Architectures...)) {
				fact, why := "lost ", "the old bundle's images have"
				if slices.Contains(b.Architectures, lacking) {
					fact, why = "labelled ", "the CSV's labels name"
				}
				unavailable(fact+lacking, "is not built for "+lacking+", which "+why,
					"no image found in image index (or: manifest list) for architecture, or: no match for platform in manifest, or: exec format error")
			}
		}
	}
	return found
}

// architecturesOf gives those on which the old operator ran, as all its images have them. An image that gives no
// answer is left out, unless it may be the one that the named container replaces: a sidecar often has more.
func (c *Checker) architecturesOf(old *v1alpha1.ClusterServiceVersionSpec, name string) (common sets.Set[string]) {
	if old == nil {
		return nil
	}
	containers := containersOf(old)
	renamed := !slices.ContainsFunc(containers, func(container *corev1.Container) bool { return container.Name == name })
	for _, container := range containers {
		switch has := sets.New(c.target.Images(container.Image).Architectures...); {
		case has.Len() == 0 && (renamed || container.Name == name):
			return nil
		case has.Len() == 0:
		case common == nil:
			common = has
		default:
			common = common.Intersection(has)
		}
	}
	return common
}
