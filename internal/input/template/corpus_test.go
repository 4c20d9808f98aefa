package template_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/input/source"
)

// TestCorpusTemplatesGiveTheirCatalogs reads ci.yaml and the rendered catalogs with the libraries alone.
func TestCorpusTemplatesGiveTheirCatalogs(t *testing.T) {
	if os.Getenv("CORPUS") == "" {
		t.Skip("CORPUS is not set")
	}
	root := filepath.Join(os.Getenv("CORPUS"), "repository")
	templates, _ := filepath.Glob(filepath.Join(root, "operators", "*", "catalog-templates", "*.yaml"))
	const otherSkips = "the catalog was rendered by an opm that works out skips otherwise"
	explained := map[string]string{
		"clusterpulse/semver.yaml":                   otherSkips,
		"openshift-integration-operator/semver.yaml": otherSkips,
		"ecr-secret-operator/basic.yaml":             "the template has entries for 0.5.1 and 0.6.0 but no images, and the catalog has neither",
		"konflux/semver.yaml v4.22":                  "this catalog lacks the newest bundle, and all edges between minor versions",
	}
	var compared, equal, alone int
	for _, path := range templates {
		home := filepath.Dir(filepath.Dir(path))
		name := filepath.Base(home) + "/" + filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			ours, used := graphOfTemplate(t, path), false
			for _, release := range releasesOf(t, home, filepath.Base(path)) {
				dir := filepath.Join(root, "catalogs", "v"+strings.TrimPrefix(release, "v"), filepath.Base(home))
				if files, _ := os.ReadDir(dir); len(files) == 0 { // the corpus has no large files
					continue
				}
				theirs, why := graphOfCatalog(t, dir), cmp.Or(explained[name], explained[name+" "+release])
				compared, used = compared+1, true
				switch {
				case why == "" && !ours.Equal(theirs):
					t.Errorf("%s\nonly ours: %q\nonly theirs: %q", release, sets.List(ours.Difference(theirs)), sets.List(theirs.Difference(ours)))
				case why != "" && ours.Equal(theirs):
					t.Errorf("%s: they are equal, though %s", release, why)
				case why == "":
					equal++
				}
			}
			if !used {
				alone++
			}
		})
	}
	if compared == 0 {
		t.Fatal("the corpus has no template with a rendered catalog")
	}
	t.Logf("%d of %d catalogs equal their templates; %d of %d templates have no catalog", equal, compared, alone, len(templates))
}

func releasesOf(t *testing.T, home, template string) (releases []string) {
	var ci struct {
		FBC struct {
			Mapping []struct {
				Template string   `json:"template_name"`
				Catalogs []string `json:"catalog_names"`
			} `json:"catalog_mapping"`
		}
	}
	text, err := os.ReadFile(filepath.Join(home, "ci.yaml"))
	must(t, err)
	must(t, yaml.Unmarshal(text, &ci))
	for _, mapping := range ci.FBC.Mapping {
		if mapping.Template == template {
			releases = append(releases, mapping.Catalogs...)
		}
	}
	return releases
}

func entryLine(channel string, e declcfg.ChannelEntry) string {
	return fmt.Sprintf("%s: %s replaces %s, skips %s and %s", channel, e.Name, e.Replaces, sets.List(sets.New(e.Skips...)), e.SkipRange)
}

func graphOfTemplate(t *testing.T, path string) sets.Set[string] {
	sources, err := source.Open(t.Context(), source.Access{Offline: true, NoCache: true})
	must(t, err)
	defer sources.Close()
	opened, err := sources.Catalog(t.Context(), path)
	must(t, err)
	catalogs, err := opened.Catalogs(t.Context(), []string{""})
	must(t, err)
	lines := sets.New[string]()
	for _, name := range catalogs[0].Names() {
		p, err := sources.Package(t.Context(), name).In(t.Context(), catalogs[0])
		must(t, err)
		lines.Insert(p.Name + " defaults to " + p.DefaultChannel)
		for _, b := range p.Bundles {
			lines.Insert(b.Name)
		}
		for _, channel := range p.Channels {
			for _, e := range channel.Entries {
				lines.Insert(entryLine(channel.Name, e.ChannelEntry))
			}
		}
	}
	return lines
}

func graphOfCatalog(t *testing.T, dir string) sets.Set[string] {
	config, err := declcfg.LoadFS(t.Context(), os.DirFS(dir))
	must(t, err)
	lines := sets.New[string]()
	for _, p := range config.Packages {
		lines.Insert(p.Name + " defaults to " + p.DefaultChannel)
	}
	for _, b := range config.Bundles {
		lines.Insert(b.Name)
	}
	for _, channel := range config.Channels {
		for _, e := range channel.Entries {
			lines.Insert(entryLine(channel.Name, e))
		}
	}
	return lines
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
