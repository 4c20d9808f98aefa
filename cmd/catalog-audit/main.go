// Command catalog-audit reports which upgrades of an OLM File-Based Catalog
// would be rejected.
package main

import (
	"context"
	"os"

	"github.com/catalog-audit/catalog-audit/internal/cli"
)

func main() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
	os.Exit(interruptibly(func(ctx context.Context) int { return cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }))
}
