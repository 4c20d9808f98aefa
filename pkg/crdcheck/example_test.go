package crdcheck_test

import (
	"context"
	"fmt"
	"log"

	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Cluster
  names: {plural: widgets, kind: Widget}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            mode: {type: string, enum: [%s]}
`

func ExampleCheck() {
	old, err := crdcheck.Parse(fmt.Appendf(nil, widgetCRD, "fast, safe"))
	if err != nil {
		log.Fatal(err)
	}
	next, err := crdcheck.Parse(fmt.Appendf(nil, widgetCRD, "safe"))
	if err != nil {
		log.Fatal(err)
	}
	upgrade := crdcheck.Upgrade{Old: []*crdcheck.CRD{old}, New: []*crdcheck.CRD{next}}
	results, err := crdcheck.Check(context.Background(), []crdcheck.Upgrade{upgrade}, crdcheck.Options{})
	if err != nil {
		log.Fatal(err)
	}

	gates := results[0].Gates
	fmt.Println("preflight:", gates.Preflight, "API server:", gates.APIServer, "OLM v0:", gates.OLMv0)
	for _, f := range results[0].Findings {
		fmt.Println(f.Rule, f.Version, f.Path, f.Message)
		fmt.Println(f.Witness.Outcome, string(f.Witness.Object))
	}
	// Output:
	// preflight: rejected API server: accepted OLM v0: conditional
	// enum-value-removed v1 .mode enum no longer allows "fast"
	// refused {"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"example"},"mode":"fast"}
}
