package promises

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// changed commits one state in a new git repository, and leaves another in its work tree.
func changed[State any](t *trial, lay func(root string, state State), before, after State) string {
	root := t.newPath()
	lay(root, before)
	fixture.Git(t, root, "init", "--quiet", "--initial-branch", "main")
	fixture.Commit(t, root)
	t.clear(root)
	lay(root, after)
	return root
}

// clear removes all from a repository but git's own.
func (t *trial) clear(root string) {
	entries, err := os.ReadDir(root)
	t.must(err)
	for _, e := range entries {
		if e.Name() != ".git" {
			t.must(os.RemoveAll(filepath.Join(root, e.Name())))
		}
	}
}

// product is a way to keep a product's catalogs. Each path has %s for a release such as v4.18.
type product struct{ catalog, template, containerfile string }

func (t *trial) layProduct(p product) func(root string, k kept) {
	return func(root string, k kept) {
		from := t.lay(t.newPath(), k)
		t.put(root, "README.md", []byte("Some: text: here."))
		for i, release := range k.releases {
			at := strings.NewReplacer("%s", release, "%-s", strings.ReplaceAll(release, ".", "-"), "%d", string(rune('a'+i))).Replace
			t.must(os.CopyFS(filepath.Join(root, at(p.catalog)), os.DirFS(filepath.Join(from, "catalogs", release))))
			t.put(root, at(p.template), k.template(t, k.listed))
			if p.containerfile != "" {
				t.put(root, at(p.containerfile), fmt.Appendf(nil, "FROM registry.invalid/opm:%s\nCOPY %s /configs\n", release, at(p.catalog)))
			}
		}
		for version, f := range k.folders {
			f.configured = false
			t.layFolder(filepath.Join(root, "bundles", version), k, version, f)
		}
	}
}

func TestEveryLayoutOfCatalogsAgrees(t *testing.T) {
	seen := map[string]int{}
	eachSeed(t, 30, func(t *trial) {
		pr := t.pullRequest()
		for pr.before.broken+pr.after.broken != "" || len(pr.after.folders) == 0 || pr.after.folders[pr.added].openShift != "" {
			pr = t.pullRequest()
		}
		usual := func(root string, k kept) { t.lay(root, k) }
		layout, lay, flags := "hub", func(root string, k kept) {
			k.releases = []string{"latest"}
			switch k.mode {
			case semverMode:
				k.mode = defaultMode
			case defaultMode:
				k.mode = replacesMode
			}
			t.lay(root, k)
		}, []string{"--openshift", "4.18"}
		if pr.before.hasTemplate() && pr.before.rendered {
			layout, flags = "product", nil
			lay = t.layProduct(pick(t,
				product{"%s/catalog", "%s/catalog-template.json", "%s/Containerfile"}, product{"%s/widgets/catalog", "%s/widgets/t.yaml", ""},
				product{"catalog/product-%s", "catalog/template.yaml", ""}, product{"catalog-%-s", "template.yaml", ""},
				product{"catalog-%d", "templates/all.yaml", "%d.Dockerfile"}))
			if pr.added != "" { // a product has no pipeline that would read a release-config.yaml
				pr.published.list(pr.added)
				pr.after = pr.published
			}
		} else {
			pr.before.releases, pr.after.releases = []string{"v4.18"}, []string{"v4.18"}
		}
		want := t.outcome(changed(t, usual, pr.before, pr.after), "--since", "main")
		root, before := changed(t, lay, pr.before, pr.after), t.newPath()
		lay(before, pr.before)
		t.mustAgree(pr, layout+" with --since", want, t.outcome(append([]string{root, "--since", "main"}, flags...)...))
		t.mustAgree(pr, layout+" with --baseline", want, t.outcome(append([]string{root, "--baseline", before}, flags...)...))
		seen[fmt.Sprint(layout, " ", want.code)]++
	})
	for _, want := range []string{"hub 0", "hub 1", "product 0", "product 1"} {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no seed gives %q, of %v", want, slices.Sorted(maps.Keys(seen)))
		}
	}
}

func TestAnOperatorsOwnRepositoryAgreesWithDiff(t *testing.T) {
	seen := map[[3]int]bool{}
	eachSeed(t, 25, func(t *trial) {
		released := traits{}
		base := pick(t, released, t.vary(released))
		now := pick(t, released, t.vary(base), t.vary(t.vary(base)))
		dir, claimed := pick(t, "bundle", "bundle/plain", "deploy/olm"), pick(t, "0.0.1", "1.0.0", "1.1.0-dev")
		layAs := func(root, version string, content traits) string {
			t.layFolder(filepath.Join(root, dir), kept{}, version, folder{traits: content, channels: []string{"stable"}})
			return filepath.Join(root, dir)
		}
		diff := func(to traits) int {
			code, _, _ := t.exec("diff", layAs(t.newPath(), "1.0.0", released), layAs(t.newPath(), "2.0.0", to), "--offline", "--no-cache", "--prove=false")
			return code
		}
		root := changed(t, func(root string, content traits) { layAs(root, claimed, content) }, released, base)
		fixture.Git(t, root, "tag", "v1.0.0")
		fixture.Git(t, root, "add", ".")
		fixture.Git(t, root, "commit", "--quiet", "--allow-empty", "--message", "base")
		t.clear(root)
		layAs(root, claimed, now)

		was, want := diff(base), diff(now)
		for _, flags := range [][]string{nil, {"--released", "v1.0.0"}, {"--since", "v1.0.0"}} {
			if got := t.outcome(append([]string{root}, flags...)...); got.code != want {
				t.Errorf("%v from %+v to %+v: diff exits with %d, and check: %v", flags, released, now, want, got)
			}
		}
		got := t.outcome(root, "--since", "main")
		if (was == 0 || want == 0) && got.code != want || base == now && got.code != 0 {
			t.Errorf("from %+v by %+v to %+v: diff exits with %d and then %d, and --since main: %v", released, base, now, was, want, got)
		}
		seen[[3]int{was, want, got.code}] = true
	})
	if !t.Failed() && (!seen[[3]int{0, 1, 1}] || !seen[[3]int{0, 0, 0}] || !seen[[3]int{1, 0, 0}]) {
		t.Errorf("the seeds give only %v", seen)
	}
}
