package audit_test

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// In verdicts, X rejects, c is conditional and a dot accepts, for OpenShift 4.12 to 4.22 in turn.
func TestEachOpenShiftOnEachChange(t *testing.T) {
	const (
		loose, tight = "fields: {size: {type: string}}", "fields: {size: {type: string, maxLength: 3}}"
		plugin       = "{objects: [{apiVersion: console.openshift.io/v1, kind: ConsolePlugin, metadata: {name: widgets}}]}"
		monitor      = "{objects: [{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: widgets}}]}"
	)
	for _, test := range []struct{ name, olm, old, next, verdicts string }{
		{"narrower schema", "v0", "{" + loose + "}", "{" + tight + "}", "ccccccccccc"},
		{"the same behind a webhook", "v0", "{" + loose + "}", "{webhook: true, csvWebhook: true, " + tight + "}", "ccc........"},
		{"the same beside another schema", "v0", "{" + loose + "}", "{versions: [{storage: true, " + tight + "}, {name: v2, unserved: true}]}", "...cccccccc"},
		{"objects of a removed version", "v0", "{versions: [{storage: true, " + tight + "}, {name: v2, " + loose + "}]}", "{" + tight + "}", "ccccccccccc"},
		{"console plugin", "v0", "{}", plugin, "XXXXXXXX..."},
		{"an API that OpenShift serves", "both", "{}", monitor, "......rrrrr"},
		{"first webhook", "both", "{}", "{csvWebhook: true}", "......XXXrr"},
		{"large release", "both", "{}", "{ballast: [420000, 420000]}", "......XXXXX"},
		{"minKubeVersion", "both", "{}", "{csv: {spec: {minKubeVersion: 1.29.0}}}", "XXXX......."},
		{"later CEL function", "both", "{}", "{fields: {ip: {type: string, maxLength: 50, x-kubernetes-validations: [{rule: isIP(self)}]}}}", "XXXXXX....."},
	} {
		t.Run(test.name, func(t *testing.T) {
			var releases []fixture.Release
			if err := yaml.UnmarshalStrict([]byte("["+test.old+", "+test.next+"]"), &releases); err != nil {
				t.Fatal(err)
			}
			catalog, bundles := fixture.Catalog{fixture.PackageName: releases}.Write(t, t.TempDir())
			options := audit.Options{OLM: graph.OLM(test.olm), OpenShift: []string{"4.12-4.22"}}
			options.BundleDirs, options.Offline, options.NoCache = []string{bundles}, true, true
			audited, err := audit.Check(t.Context(), catalog, options)
			if err != nil {
				t.Fatal(err)
			}
			marks, got := map[result.Verdict]string{result.Rejected: "X", result.Conditional: "c", result.Accepted: "."}, ""
			for _, release := range audited.Settings.OpenShift {
				i := slices.IndexFunc(audited.Packages, func(p result.Package) bool { return slices.Contains(p.OpenShift, release) })
				p := &audited.Packages[i]
				mark := marks[p.Edges[0].Verdict]
				// An r is conditional only because the installing account needs rights for the new objects.
				if mark == "c" && !slices.ContainsFunc(p.Findings, func(f result.Finding) bool {
					return f.Gates != (result.Gates{}) && f.Rule != "installer-lacks-rights"
				}) {
					mark = "r"
				}
				got += mark
			}
			if got != test.verdicts {
				t.Errorf("got %s, want %s", got, test.verdicts)
			}
		})
	}
}
