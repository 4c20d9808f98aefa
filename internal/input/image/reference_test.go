package image

import (
	"strings"
	"testing"
)

func TestIsReference(t *testing.T) {
	for want, sources := range map[bool]string{
		true: "docker://catalog oci:dir oci-archive:a.tar docker-archive:a.tar registry.test/org/catalog localhost/catalog " +
			"registry.test/catalog:v4.16 127.0.0.1:5000/catalog [::1]:5000/catalog mirror:5000/a registry.test/a@sha256:short",
		false: `./x ../x/y /a/b catalog catalog/ catalog.yaml out/catalog my.dir/catalog.json my.dir/ v4.16/catalog ` +
			`conf.d/catalog .cache/catalog ~/catalog C:/work/catalog C:\work\catalog my.dir/Catalog -`,
	} {
		for source := range strings.FieldsSeq(sources) {
			if IsReference(source) != want {
				t.Errorf("IsReference(%q) = %v", source, !want)
			}
		}
	}
}

func TestRemap(t *testing.T) {
	remaps := []Remap{
		{"a.test", "b.test/all"}, {"a.test/org/", "docker://c.test/"}, {"a.test/org/x:1", "d.test/x:2"},
		{"b.test", "never.test"}, {"docker.io", "hub.test"},
	}
	for source, want := range map[string]string{
		"a.test/x:1":            "b.test/all/x:1",
		"docker://a.test/org/y": "c.test/y:latest",
		"a.test/org/x:1":        "d.test/x:2",
		"a.test/org/x:10":       "c.test/x:10",
		"a.test/organ/x:1":      "b.test/all/organ/x:1",
		"a.test:5000/x:1":       "a.test:5000/x:1",
		"a.tester/x:1":          "a.tester/x:1",
		"org/x:1":               "hub.test/org/x:1",
	} {
		if got, err := parseReference(source, remaps); err != nil || got.String() != want {
			t.Errorf("%s became %v, %v; want %s", source, got, err, want)
		}
	}
}

func TestBadReferences(t *testing.T) {
	c := NewClient(Options{Offline: true, Remaps: []Remap{{"a.test", "not valid"}}})
	for source, want := range map[string]string{
		"docker://":                  "expected HOST/NAME:TAG",
		"docker://oci:/etc":          "expected HOST/NAME:TAG",
		"b.test/x@sha256:short":      "expected HOST/NAME:TAG",
		"a.test/x":                   "--remap turns it into",
		"me:hunter2@b.test/x:latest": "image b.test/x:latest: a reference cannot hold a login",
	} {
		if _, err := c.Resolve(t.Context(), source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error is %v, want one with %q", source, err, want)
		}
	}
}
