package install

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// untracked finds the upgrades that OLM v1 applies, and then loses track of.
func (c *Checker) untracked(found *findings, old gate.Installation, next *Bundle) {
	if c.target.OLM == result.V0 || c.Obstacle(next) != "" {
		return
	}
	if next.Name != "" && !c.isDNSName(next.Name) {
		found.add(rule.StatusUnwritable, result.Finding{
			New: rule.Fact(next.Name), Detail: reports(gate.V1, "", "error updating status ... status.install.bundle.name"),
			Message: fmt.Sprintf("OLM v1 applies the bundle, and can never write the ClusterExtension's status, as %q is not a lowercase DNS name", next.Name),
		})
	}
	// A work tree with a made-up version gets its new image and annotations only when it is released.
	if old.Version != next.Version && !strings.HasSuffix(next.Version, "-"+gate.Unreleased) && old.Rendered == next.rendered() {
		found.add(rule.ManifestsUnchanged, result.Finding{
			Message: "OLM v1 renders both bundles to the same manifests, so it records no upgrade, and goes on offering only the successors of the old bundle",
		})
	}
}

func (m *Memory) isDNSName(name string) bool {
	return m.dnsNames.Get(name, func() bool { return len(validation.IsDNS1123Subdomain(name)) == 0 })
}

// nameInRoles is how many characters of a CSV's name OLM v1 keeps in the names of
// the roles that it generates from the CSV's permissions.
const nameInRoles = 19

// rendered is equal for two bundles only if OLM v1 makes the same manifests of them.
func (b *Bundle) rendered() string {
	b.renderedOnce.Do(func() {
		all := []byte(b.Rendering.Digest)
		for _, def := range b.CRDs {
			all = fmt.Appendf(all, "%x", def.Digest())
		}
		if strategy := b.Spec.InstallStrategy.StrategySpec; len(strategy.Permissions)+len(strategy.ClusterPermissions) > 0 {
			all = append(all, b.Name[:min(len(b.Name), nameInRoles)]...)
		}
		b.renderedDigest = fmt.Sprintf("%x", sha256.Sum256(all))
	})
	return b.renderedDigest
}
