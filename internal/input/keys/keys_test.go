package keys_test

import (
	"fmt"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/input/keys"
	"github.com/catalog-audit/catalog-audit/internal/input/tree"
)

func TestOnlyANearMissIsMeant(t *testing.T) {
	known := []string{"fbc", "type", "name", "skips", "skipRange", "entries", "updateGraph", "catalog_mapping"}
	for typed, want := range map[string]string{
		"fcb": "fbc", "Type": "type", "naem": "name", "skip": "skips", "skipRnage": "skipRange", "skip-range": "skipRange",
		"entires": "entries", "update_graph": "updateGraph", "updaeGrap": "updateGraph", "catalogMappings": "catalog_mapping",
		"": "", "ci": "", "abc-1": "", "time": "", "date": "", "steps": "", "update": "", "catalog": "", "reviewers": "", "merge": "",
	} {
		if got := keys.Meant(typed, known); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestStraysHaveTheLinesOfTheirKeys(t *testing.T) {
	roots, err := tree.Nodes([]byte("- &a\n  Name: x\n  skip:\n    - y\n  <<: *a\n- <<: {ticket: z}\n  image: i\n"))
	if err != nil {
		t.Fatal(err)
	}
	const skip = `f:3: unknown key "skip"; did you mean skips?`
	known := []string{"name", "skips"}
	for want, set := range map[string]keys.Set{
		skip: {Known: known, AnyCase: true},
		`f:2: unknown key "Name"; did you mean name? ` + skip:                {Known: known},
		skip + ` f:6: unknown key "ticket"; choose from image, name, skips`:  {Known: []string{"name", "skips", "image"}, AnyCase: true, Closed: true},
		skip + ` f:7: the key "image" is not read here; image belongs below`: {Known: known, AnyCase: true, Elsewhere: []keys.Home{{Where: "below", Keys: []string{"image"}}}},
	} {
		if got := fmt.Sprint(set.In("f", roots[0])); got != "["+want+"]" {
			t.Errorf("\n got %s\nwant [%s]", got, want)
		}
	}
}
