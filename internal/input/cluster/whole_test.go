package cluster

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// openFolder gives the warnings as one text.
func openFolder(t *testing.T, files map[string]string) (Source, string) {
	t.Helper()
	dir, tree, warnings := t.TempDir(), fstest.MapFS{}, ""
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	must(t, os.CopyFS(dir, tree))
	source, err := OpenDump(t.Context(), []string{dir}, nil, func(warning string) { warnings += warning + "\n" })
	must(t, err)
	t.Cleanup(source.Close)
	return source, warnings
}

func listedWidgets(failure string) string {
	return fmt.Sprintf(`{"kind":"Listed","apiVersion":"catalog-audit/v1","listed":{"group":"example.com","version":"v1","kind":"Widget","plural":"widgets"},"error":%q}`, failure)
}

func TestAListOfADumpSaysWhetherItIsWhole(t *testing.T) {
	const gathered = "image/namespaces/shop/example.com/widgets.yaml"
	for name, c := range map[string]struct {
		files   map[string]string
		err     string
		omitted bool
	}{
		"a must-gather":            {map[string]string{gathered: widget("a")}, "only those of the namespaces", true},
		"and all namespaces":       {map[string]string{gathered: widget("a"), "widgets.json": widget("a")}, "", false},
		"another version":          {map[string]string{"a.json": widget("a"), "b.json": strings.Replace(widget("b"), "/v1", "/v2", 1)}, "another version", false},
		"each under both versions": {map[string]string{"a.json": widget("a"), "b.json": strings.Replace(widget("a"), "/v1", "/v2", 1)}, "", false},
		"added to a saved dump":    {map[string]string{"a.json": widget("a"), "saved.yaml": listedWidgets("the dump holds none")}, "", false},
		"a saved must-gather":      {map[string]string{"saved.yaml": widget("a") + listedWidgets(errSomeInDump.Error())}, "only those of the namespaces", true},
		"no name":                  {map[string]string{"a.json": widget("a"), "b.json": widget("")}, "b.json has a Widget with no name", false},
	} {
		source, _ := openFolder(t, c.files)
		names, err := namesIn(t, source, widgets)
		if !slices.Equal(names, []string{"a"}) || (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) || Omitted(err) != c.omitted {
			t.Errorf("%s: got %v, %v", name, names, err)
		}
	}
}

func TestTwoCopiesOfAnObject(t *testing.T) {
	sized := func(size int, metadata string) string {
		return fmt.Sprintf("apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a, %s}\nspec: {size: %d}\n", metadata, size)
	}
	for _, c := range []struct {
		first, second string
		size          int64
		warning       string
		whole         bool
	}{
		{sized(1, "resourceVersion: '9'"), sized(1, "resourceVersion: '10'"), 1, "", true},
		{sized(1, "resourceVersion: '9'"), sized(2, "resourceVersion: '10'"), 2, "higher resourceVersion", true},
		{sized(1, "resourceVersion: '10'"), sized(2, "resourceVersion: '9'"), 1, "higher resourceVersion", true},
		{sized(1, "resourceVersion: '9', uid: x"), sized(2, "resourceVersion: '10', uid: z"), 1, "remove one", false},
		{sized(1, ""), sized(2, ""), 1, "2.yaml differ", false},
	} {
		// The first copy lies between others, so that it is not the start of a run.
		source, warnings := openFolder(t, map[string]string{"0.json": widget("b") + "\n", "1.yaml": c.first, "2.yaml": c.second})
		var sizes []int64
		err := source.List(t.Context(), widgets, func(o *unstructured.Unstructured) error {
			size, _, _ := unstructured.NestedInt64(o.Object, "spec", "size")
			sizes = append(sizes, size)
			return nil
		})
		if !slices.Equal(sizes, []int64{0, c.size}) || (err == nil) != c.whole || Omitted(err) || (warnings == "") != (c.warning == "") || !strings.Contains(warnings, c.warning) {
			t.Errorf("%s%s give %v, %v and the warnings %q", c.first, c.second, sizes, err, warnings)
		}
	}
}

func TestAnArchiveIsToBeUnpacked(t *testing.T) {
	files := fstest.MapFS{"widgets.yaml": {Data: []byte(kubectlList)}}
	var tarred, zipped, compressed bytes.Buffer
	tarWriter, zipWriter, gzipWriter := tar.NewWriter(&tarred), zip.NewWriter(&zipped), gzip.NewWriter(&compressed)
	must(t, errors.Join(tarWriter.AddFS(files), tarWriter.Close(), zipWriter.AddFS(files), zipWriter.Close()))
	_, err := gzipWriter.Write(tarred.Bytes())
	must(t, errors.Join(err, gzipWriter.Close()))
	for _, archive := range []*bytes.Buffer{&tarred, &zipped, &compressed} {
		if _, err := openText(t, archive.String()); err == nil || !strings.Contains(err.Error(), "unpack it first") {
			t.Errorf("%.4q gives %v", archive, err)
		}
	}
	_, warnings := openFolder(t, map[string]string{"more.tar.gz": compressed.String(), "widgets.txt": kubectlList, "pod.log": "apiVersion is deprecated", "pod.log.gz": compressed.String()})
	if strings.Count(warnings, "\n") != 2 || !strings.Contains(warnings, "more.tar.gz: it is an archive") || !strings.Contains(warnings, "widgets.txt") {
		t.Errorf("a folder gives the warnings %q", warnings)
	}
}

// The first release saved this file from an API server. Users keep such files, so it must never change.
func TestADumpOfTheFirstReleaseOpensWhole(t *testing.T) {
	source, err := OpenDump(t.Context(), []string{filepath.Join("testdata", "saved-v1.yaml")}, nil, func(warning string) { t.Error(warning) })
	must(t, err)
	defer source.Close()
	state, err := Read(t.Context(), source)
	must(t, err)
	if len(state.Gaps) > 0 || state.OpenShift != "4.18" || len(state.Catalogs) != 1 || len(state.Operators) != 1 || state.Operators[0].CSV == nil || state.Operators[0].Group != "global" {
		t.Errorf("got %+v", state)
	}
	if names, err := namesIn(t, source, widgets); err != nil || !slices.Equal(names, []string{"checkout", "search"}) {
		t.Errorf("got %v, %v", names, err)
	}
	if err := state.MayHaveCRD("gadgets.example.com"); err != nil {
		t.Errorf("the CRDs are not whole: %v", err)
	}
}

func TestAServersMessageInAnOlderDumpIsNotRepeated(t *testing.T) {
	source, err := openText(t, listedWidgets("listing them failed: hunter2"))
	must(t, err)
	if _, err := namesIn(t, source, widgets); fmt.Sprint(err) != "listing them failed" {
		t.Errorf("got %v", err)
	}
}
