package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// LikelyHolders guesses which packages of a repository hold a bundle. It is empty for any other source.
func (s *Source) LikelyHolders(bundle string) []string {
	if s.kept == nil {
		return nil
	}
	return s.kept.LikelyHolders(bundle)
}

// PackageOf finds the one package, among those given or else all, that holds
// any of the named bundles.
func (c *Catalog) PackageOf(among []string, bundles ...string) (string, error) {
	if len(among) == 0 {
		among = c.Names()
	}
	if len(among) == 1 {
		return among[0], nil
	}
	// In a repository, the package that the bundle is named after comes first, so that the others need not be read.
	if prefix, _, _ := strings.Cut(bundles[0], "."); c.IsBuilt() && slices.Contains(among, prefix) && slices.Contains(c.BundleNames(prefix), bundles[0]) {
		return prefix, nil
	}
	var holders, kin, known []string
	for _, name := range among {
		held := c.BundleNames(name)
		known = append(known, held...)
		if slices.ContainsFunc(bundles, func(b string) bool { return slices.Contains(held, b) }) {
			holders = append(holders, name)
		} else if own := stem(bundles[0]); own != "" && slices.ContainsFunc(held, func(b string) bool { return stem(b) == own }) {
			kin = append(kin, name)
		}
	}
	// The package can say more of a bundle that is not there.
	if len(holders) == 0 && len(kin) == 1 {
		return kin[0], nil
	}
	switch len(holders) {
	case 0:
		return "", fmt.Errorf("the catalog has no bundle %q (to give a bare version, add --package)%s", bundles[0], suggest.Hint(bundles[0], known))
	case 1:
		return holders[0], nil
	}
	return "", fmt.Errorf("%s: found in the packages %s; name bundles of one package, or choose it with --package",
		strings.Join(bundles, ", "), strings.Join(holders, " and "))
}

// CheckPackages fails on the first name that the catalog does not hold.
func (c *Catalog) CheckPackages(names []string) error {
	for _, name := range names {
		if !slices.Contains(c.Names(), name) {
			return fmt.Errorf("the catalog has no package %q%s", name, suggest.Hint(name, c.Names()))
		}
	}
	return nil
}

// FindBundle finds a bundle of a package by its name, or by its version if
// that fits only one.
func FindBundle(p *catalog.Package, name string) (catalog.Bundle, error) {
	var names []string
	var byVersion []catalog.Bundle
	for _, b := range p.Bundles {
		if b.Name == name {
			return b, nil
		}
		names = append(names, b.Name)
		if b.Version == strings.TrimPrefix(name, "v") {
			byVersion = append(byVersion, b)
		}
	}
	if len(byVersion) == 1 {
		return byVersion[0], nil
	}
	if sign := signOfPruning(p, name); sign != "" && len(byVersion) == 0 {
		return catalog.Bundle{}, fmt.Errorf("package %s has no bundle %q: %s%s", p.Name, name, sign, suggest.Hint(name, names))
	}
	return catalog.Bundle{}, fmt.Errorf("package %s has no bundle %q%s", p.Name, name, suggest.Hint(name, names))
}
