package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestASavedReportRendersTheSameBytes(t *testing.T) {
	for _, r := range append(hostileReports(), sample(), gated(), pair(), reportOf()) {
		saved := written(t, r, "json", report.Style{})
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(saved), "", "\t"); err != nil {
			t.Fatal(err)
		}
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved)
		if err != nil {
			t.Fatal(err)
		}
		for spelling, text := range map[string]string{"JSON": saved, "indented": indented.String(), "UTF-16": utf16, "YAML": written(t, r, "yaml", report.Style{})} {
			read, err := report.Read(strings.NewReader(text))
			if err != nil {
				t.Fatalf("%s: %v", spelling, err)
			}
			for _, format := range textFormats() {
				if want, got := written(t, r, format, report.Style{}), written(t, read, format, report.Style{}); got != want {
					t.Errorf("%s from %s (-direct +saved):\n%s", format, spelling, cmp.Diff(want, got))
				}
			}
		}
	}
}

func TestReadAgreesWithEncodingJSONWhereEntriesRepeatFindings(t *testing.T) {
	everyField, err := os.ReadFile("testdata/saved/v1-every-field.json")
	if err != nil {
		t.Fatal(err)
	}
	texts := []string{string(everyField)}
	for _, r := range append(hostileReports(), sample(), gated(), pair()) {
		r.Packages = slices.Repeat(r.Packages, 3)
		texts = append(texts, written(t, r, "json", report.Style{}))
	}
	for _, text := range texts {
		var want result.Report
		got, err := report.Read(strings.NewReader(text))
		if err := errors.Join(err, json.Unmarshal([]byte(text), &want)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	saved, yaml := written(t, sample(), "json", report.Style{}), written(t, sample(), "yaml", report.Style{})
	for name, c := range map[string]struct{ in, want string }{
		"empty":             {" \n", "it is empty"},
		"prose":             {"hello: [", "not a catalog-audit report"},
		"a catalog":         {`{"schema":"olm.package"}` + "\n" + `{"schema":"olm.channel"}`, "not a catalog-audit report"},
		"no packages":       {`{"schemaVersion":1}`, "no list of packages"},
		"an image manifest": {`{"schemaVersion":2,"layers":[]}`, "not a catalog-audit report"},
		"newer":             {`{"schemaVersion":2,"packages":{}}`, "schemaVersion 2"},
		"cut JSON":          {saved[:len(saved)/2], "truncated"},
		"YAML cut early":    {yaml[:strings.Index(yaml, "  - name: widgets")], "truncated"},
		"YAML cut late":     {yaml[:strings.LastIndex(yaml, "    stranded:")], "truncated"},
		"YAML alias":        {"schemaVersion: &a 1\npackages: *a", "aliases"},
		"two reports":       {saved + saved, "not valid JSON: line"},
		"wrong type":        {`{"schemaVersion":1,"packages":[{"edges":3}]}`, "packages.edges cannot be a JSON number"},
		"dangling finding":  {strings.Replace(saved, `"id":"g6"`, `"id":"x"`, 1), `names finding "g6"`},
		"dangling waiver":   {strings.Replace(saved, `"waivers":[0]`, `"waivers":[3]`, 1), "names waiver 3"},
		"a negative waiver": {strings.Replace(saved, `"waivers":[0]`, `"waivers":[-1]`, 1), "names waiver -1"},
	} {
		if _, err := report.Read(strings.NewReader(c.in)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestReadIgnoresAddedFields(t *testing.T) {
	r, err := report.Read(strings.NewReader(`{"schemaVersion":1,"later":true,"packages":[{"name":"w","later":[]}]}`))
	if err != nil || r.Packages[0].Name != "w" {
		t.Errorf("got %v, %v", r, err)
	}
}
