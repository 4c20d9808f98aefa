package audit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

const (
	demo    = "../../testdata/catalogs/demo"
	bundles = "../../testdata/bundles/"
)

func offline() audit.Options {
	return audit.Options{Access: audit.Access{Offline: true, NoCache: true}}
}

func ExampleCheck() {
	options := audit.Options{Channels: []string{"stable"}, Access: audit.Access{Offline: true, NoCache: true}}
	result, err := audit.Check(context.Background(), demo, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, edge := range result.Packages[0].Edges {
		if edge.Verdict != crdcheck.Accepted {
			fmt.Println(edge.From, "to", edge.To, "is", edge.Verdict)
		}
	}
	fmt.Println(result.Summary.Outcome)
	// Output:
	// widgets.v0.9.0 to widgets.v1.0.0 is unknown
	// widgets.v1.0.0 to widgets.v1.2.0 is rejected
	// widgets.v1.1.0 to widgets.v1.2.0 is conditional
	// widgets.v1.2.0 to widgets.v1.3.0 is rejected
	// fail
}

func ExampleCheck_candidate() {
	options := offline()
	options.Candidates = []audit.Candidate{{Source: bundles + "widgets.v1.3.2"}}
	result, err := audit.Check(context.Background(), demo, options)
	if err != nil {
		log.Fatal(err)
	}
	advice := result.Packages[0].Advice[0]
	fmt.Printf("narrow %q to %q\n", advice.SkipRange, advice.Widest)
	// Output: narrow ">=1.0.0 <1.3.2" to ">=1.1.0 <1.3.2"
}

func ExampleDiff() {
	result, err := audit.Diff(context.Background(), bundles+"widgets.v1.2.0", bundles+"widgets.v1.3.0", offline())
	if err != nil {
		log.Fatal(err)
	}
	finding := result.Packages[0].Findings[0]
	fmt.Printf("%s: %s (%s)\n", finding.Path, finding.Message, finding.Impact)
	// Output: .spec.mode: enum no longer allows "legacy" (breaking)
}

func ExamplePath() {
	routes, err := audit.Path(context.Background(), demo, "widgets.v1.0.0", offline())
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range routes[0].Steps {
		fmt.Println(step.Version, step.Verdict)
	}
	// Output:
	// 1.1.0 accepted
	// 1.2.0 conditional
	// 1.3.1 accepted
}
