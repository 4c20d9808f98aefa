package audit_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]audit.Options{
		`no OLM "v2"`:                {OLM: "v2"},
		`level "always"`:             {FailOn: "always"},
		`opt-in rule "type-changed"`: {Enable: []string{"type-changed"}},
		`1.x`:                        {KubeVersion: "1.x"},
		`waiver 1: a waiver needs a`: {Waivers: []result.Waiver{{Package: "widgets"}}},
	} {
		options.Access = offline().Access
		if _, err := audit.Check(t.Context(), demo, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProgressCountsEveryBundle(t *testing.T) {
	var done, total int
	options := offline()
	options.Progress = func(d, all int) { done, total = d, all }
	audited, err := audit.Check(t.Context(), demo, options)
	if err != nil {
		t.Fatal(err)
	}
	if done != total || total != audited.Summary.Bundles {
		t.Errorf("progress ended at %d of %d, with %d bundles", done, total, audited.Summary.Bundles)
	}
}

func TestStoppedAuditGivesNoReport(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options := offline()
	options.Progress = func(done, _ int) {
		if done > 0 {
			stop()
		}
	}
	if audited, err := audit.Check(ctx, demo, options); audited != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and %v", audited, err)
	}
}
