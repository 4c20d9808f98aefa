package report_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// TestSavedReportsOpenWhole reads one report of each schemaVersion, as a release
// wrote it. Never rewrite those files: users hold ones like them.
func TestSavedReportsOpenWhole(t *testing.T) {
	files, _ := filepath.Glob("testdata/saved/v*.json")
	if len(files) != report.SchemaVersion {
		t.Fatalf("found %v, want a report of each version up to %d", files, report.SchemaVersion)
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
