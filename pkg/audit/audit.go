// Package audit is the library's front door: it reads a File-Based Catalog,
// judges every upgrade that the catalog offers, and returns a report.
//
// A source is an image (docker://REF, a bare reference, oci:, oci-archive: or
// docker-archive:), a folder, a file, or "-" for Access.Stdin. A file may be an opm
// template. A folder may hold bundle folders, a catalog for each OpenShift release,
// a repository with operators/ and catalogs/, a product's catalogs, or an operator's own source.
//
// An error means that the options are wrong or the catalog could not be read.
// A bundle that cannot be read is no error: its edges are unknown.
package audit

import (
	"context"
	"io"

	"github.com/catalog-audit/catalog-audit/internal/assess/advice"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/engine"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Check audits a catalog. Report.Summary.Outcome says whether it passes.
func Check(ctx context.Context, source string, options Options) (*result.Report, error) {
	return engine.Check(ctx, source, options.request())
}

// Fix finds the edits that mend what [Check] would fail on, and checks again with them, in memory. It writes nothing.
func Fix(ctx context.Context, source string, options FixOptions) (*Fixed, error) {
	fixed, err := engine.Fix(ctx, source, options.request(), options.Waive)
	if err != nil {
		return nil, err
	}
	return &Fixed{
		Before: fixed.Before, After: fixed.After, Edits: fixed.Edits, Waivers: fixed.Waivers, Patch: fixed.Patch, Root: fixed.Root,
		Files: lists.Map(fixed.Files, func(r advice.Rewrite) File { return File(r) }),
	}, nil
}

// Fixed is the result of [Fix].
type Fixed struct {
	// Before is the report on the files as they are. After is the one with the patch applied and the catalogs
	// rendered again. Its Edits are those that no patch can make, such as the entry for a next bundle.
	Before, After *result.Report
	// Edits and Waivers are what the patch does. Each waiver's File says where it goes.
	Edits   []result.Edit
	Waivers []result.Waiver
	// Patch is for git apply, run in the folder Root. Both are empty if nothing is to change.
	Patch, Root string
	// Files are those that the patch changes, in order of path.
	Files []File
}

// File is a file's text before and after a patch. Old is nil if the patch creates it.
type File struct {
	Path     string
	Old, New []byte
}

// Explain audits one edge, and makes its witnesses for that edge. The report
// has one package with one edge, in an entry for each group of OpenShift releases.
// from and to are bundle names, or versions if only one package is in question.
func Explain(ctx context.Context, source, from, to string, options Options) (*result.Report, error) {
	return engine.Explain(ctx, source, from, to, options.request())
}

// Path finds the way from a bundle to the head of each channel that lists it, or of each of Options.Channels, around
// rejected edges. Each OLM that counts has routes of its own, and so has each group of OpenShift releases.
func Path(ctx context.Context, source, from string, options Options) ([]result.Route, error) {
	return engine.Path(ctx, source, from, options.request())
}

// Diff judges the upgrade between two CRD files, folders of CRDs, bundle
// folders or bundle images, with no catalog. The report has one package with
// one edge. Filters, the baseline and candidates play no part.
func Diff(ctx context.Context, old, next string, options Options) (*result.Report, error) {
	return engine.Diff(ctx, old, next, options.request())
}

// Changelog writes the migration notes for an upgrade, in Markdown. old and next
// are as for [Diff], or with a catalog, as for [Explain]. With an operator's own repository as
// the catalog they are git refs, and may be empty for the version that users run and the work tree.
func Changelog(ctx context.Context, w io.Writer, old, next string, options ChangelogOptions) error {
	return engine.Changelog(ctx, w, options.Catalog, old, next, Options{Access: options.Access, Packages: options.Packages, Released: options.Released, Since: options.Since}.request(), options.All)
}

// Cluster audits the upgrades of the operators that a cluster has installed. It
// only gets and lists. With no source, it takes the cluster's own catalogs.
func Cluster(ctx context.Context, sources []string, options ClusterOptions) (*result.Report, error) {
	return engine.Cluster(ctx, sources, options.request())
}
