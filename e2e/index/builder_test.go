//go:build cgo

package index

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/image"
	"github.com/operator-framework/operator-registry/pkg/registry"
	"github.com/operator-framework/operator-registry/pkg/sqlite"
	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

func TestMain(m *testing.M) {
	logrus.SetOutput(io.Discard)
	os.Exit(m.Run())
}

// graph has a line for each channel entry, and one for the default channel.
type graph = sets.Set[string]

func entryLine(channel, bundle, replaces string, skips []string, skipRange string) string {
	return fmt.Sprintf("%s: %s replaces %q, skips %q and %q", channel, bundle, replaces, sets.List(sets.New(skips...)), skipRange)
}

func defaultLine(channel string) string { return "the default channel is " + channel }

// upstream adds the folders of a package to an empty index, one batch after another, as "opm index add" does.
func upstream(ctx context.Context, pkg string, mode registry.Mode, batches [][]string) (graph, error) {
	dir, err := os.MkdirTemp("", "index")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	db, err := sqlite.Open(dir + "/index.db?_sync=off&_journal=memory&")
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	loader, err := sqlite.NewSQLLiteLoader(db)
	if err != nil {
		return nil, err
	}
	if err := loader.Migrate(ctx); err != nil {
		return nil, err
	}
	graphs, err := sqlite.NewSQLGraphLoaderFromDB(db)
	if err != nil {
		return nil, err
	}
	querier := sqlite.NewSQLLiteQuerierFromDb(db, sqlite.OmitManifests(true))
	for _, batch := range batches {
		images := map[image.Reference]string{}
		for _, folder := range batch {
			images[image.SimpleReference(folder)] = folder
		}
		if err := registry.NewDirectoryPopulator(loader, graphs, querier, images, nil).Populate(mode); err != nil {
			return nil, err
		}
	}
	return served(ctx, querier, pkg)
}

func served(ctx context.Context, querier *sqlite.SQLQuerier, pkg string) (graph, error) {
	channel, err := querier.GetDefaultChannelForPackage(ctx, pkg)
	if err != nil {
		return nil, err
	}
	entries, err := querier.ListBundles(ctx)
	g := sets.New(defaultLine(channel))
	for _, e := range entries {
		g.Insert(entryLine(e.ChannelName, e.CsvName, e.Replaces, e.Skips, e.SkipRange))
	}
	return g, err
}

func oneByOne(folders []string) [][]string { return slices.Collect(slices.Chunk(folders, 1)) }

// built reads a package as the audit does for an OpenShift release, which may be empty.
func built(ctx context.Context, dir, pkg, release string) (*catalog.Package, error) {
	sources, err := source.Open(ctx, source.Access{Offline: true, NoCache: true})
	if err != nil {
		return nil, err
	}
	defer sources.Close()
	opened, err := sources.Catalog(ctx, dir)
	if err != nil {
		return nil, err
	}
	catalogs, err := opened.Catalogs(ctx, []string{release})
	if err != nil {
		return nil, err
	}
	return sources.Package(ctx, pkg).In(ctx, catalogs[0])
}

func graphOf(p *catalog.Package) graph {
	g := sets.New(defaultLine(p.DefaultChannel))
	for _, channel := range p.Channels {
		for _, e := range channel.Entries {
			g.Insert(entryLine(channel.Name, e.Name, e.Replaces, e.Skips, e.SkipRange))
		}
	}
	return g
}

// difference is empty if the graphs are equal.
func difference(ours, theirs graph) (text string) {
	for _, line := range sets.List(ours.Difference(theirs)) {
		text += "\nonly ours:   " + line
	}
	for _, line := range sets.List(theirs.Difference(ours)) {
		text += "\nonly theirs: " + line
	}
	return text
}
