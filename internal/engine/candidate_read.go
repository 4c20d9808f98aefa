package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/repository"
)

// candidate is a Candidate that has been read.
type candidate struct {
	Candidate
	pkg     string
	content *bundle.Bundle
	version semver.Version
	// csv is empty for an image, and config is nil unless the folder has one.
	csv    string
	config *repository.ReleaseConfig
}

// listing is the candidate as a catalog would list it.
func (c candidate) listing() catalog.Bundle {
	properties := c.content.Listing().Properties
	return catalog.Bundle{Name: c.content.Name, Version: c.content.Version, Relations: catalog.Relations(properties), MaxOpenShift: catalog.MaxOpenShift(properties)}
}

func (c candidate) configuredChannels() []string {
	if c.config == nil {
		return nil
	}
	return c.config.Channels()
}

// readCandidates gives each run the candidates that would be published for its target.
func (all runs) readCandidates(ctx context.Context) error {
	var given []candidate
	reader := bundle.NewReader()
	for _, named := range all[0].options.Candidates {
		c, err := all[0].readCandidate(ctx, reader, named)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(given, func(other candidate) bool { return other.pkg == c.pkg && other.content.Name == c.content.Name }):
			return fmt.Errorf("%s: another candidate is named %s too", c.Source, c.content.Name)
		case !slices.ContainsFunc(all, func(r *run) bool { return r.takes(c) }) && c.config != nil:
			return fmt.Errorf("nothing would be checked, as %s gives %s no place in this catalog; to try it there all the same, pass --candidate-channel", c.config.Path, c.content.Name)
		case !slices.ContainsFunc(all, func(r *run) bool { return r.takes(c) }):
			return fmt.Errorf("%s: nothing would be checked, as its com.redhat.openshift.versions is %s", c.Source, c.content.Listing().OpenShift)
		}
		given = append(given, c)
	}
	// The lowest go first, so that each may replace the one before.
	slices.SortStableFunc(given, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.pkg, b.pkg), a.version.Compare(b.version)) })
	for _, r := range all {
		r.given, r.candidates = given, map[string][]candidate{}
		for _, c := range lists.Filter(given, r.takes) {
			r.candidates[c.pkg] = append(r.candidates[c.pkg], c)
		}
	}
	return nil
}

// takes reports whether a candidate would be published to the run's catalog. One that flags put in a channel always is.
func (r *run) takes(c candidate) bool {
	if len(c.Channels) > 0 {
		return true
	}
	if c.config != nil {
		places, known := c.config.Known(r.catalog.Release(r.target.OpenShift), r.catalog.Template())
		return !known || len(places) > 0
	}
	admitted, _ := repository.Admits(c.content.Listing().OpenShift, r.target.OpenShift)
	return admitted || !r.catalog.IsOneOfSeveral()
}

func (r *run) readCandidate(ctx context.Context, reader *bundle.Reader, given Candidate) (c candidate, err error) {
	c.Candidate = given
	c.content, err = r.sources.Bundle(ctx, reader, given.Source)
	if err != nil {
		return c, err
	}
	c.version, err = semver.Parse(c.content.Version)
	if err != nil {
		return c, fmt.Errorf("%s: the CSV's spec.version %q is not a semantic version", given.Source, c.content.Version)
	}
	filter := r.options.Packages
	c.pkg = c.content.Package
	if c.pkg == "" && len(filter) == 1 {
		c.pkg = filter[0]
	}
	switch {
	case c.content.AnnotationsErr != nil: // even with --package, since the file also names the channels
		return c, fmt.Errorf("%s: %w", given.Source, c.content.AnnotationsErr)
	case c.pkg == "":
		return c, fmt.Errorf("%s has no metadata/annotations.yaml that names a package; give the folder that holds manifests/ and metadata/, or add --package", given.Source)
	case len(filter) > 0 && !slices.Contains(filter, c.pkg):
		return c, fmt.Errorf("%s belongs to %s, which --package leaves out", given.Source, c.pkg)
	case disk.Disk(disk.Now).IsFolder(given.Source):
		c.csv = path.Join(filepath.ToSlash(given.Source), c.content.Listing().File)
		c.config, err = repository.ReadReleaseConfig(disk.Now, given.Source, r.catalog.Home(c.pkg))
	}
	return c, err
}
