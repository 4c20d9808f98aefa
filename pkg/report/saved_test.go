package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// TestSavedReportsOpenWhole reads two reports of each schemaVersion, as a release
// wrote them: one from a real run, and one with a made-up value in every field.
// Never rewrite those files: users hold ones like them.
func TestSavedReportsOpenWhole(t *testing.T) {
	var files []string
	for version := 1; version <= result.SchemaVersion; version++ {
		files = append(files, fmt.Sprintf("testdata/saved/v%d.json", version), fmt.Sprintf("testdata/saved/v%d-every-field.json", version))
	}
	for _, file := range files {
		saved, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		r, err := report.Read(bytes.NewReader(saved))
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		var want, got any
		if json.Unmarshal(saved, &want) != nil || json.Unmarshal([]byte(written(t, r, "json", report.Style{})), &got) != nil {
			t.Fatalf("%s is not JSON, before or after", file)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-saved +read):\n%s", file, diff)
		}
	}
}
