// Command catalog-audit reports which upgrades of an OLM File-Based Catalog
// would be rejected.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/catalog-audit/catalog-audit/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
