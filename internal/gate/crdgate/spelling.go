package crdgate

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/crd/schemadiff"
	"github.com/catalog-audit/catalog-audit/internal/gate/preflight"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// reportSpelling reports the differences between the two schemas of c that only older preflights reject, such
// as an edited description, and whether any of them fails the preflight. A new version of an embedded API
// edits descriptions by the hundred, so several are reported as one finding.
func (p *pair) reportSpelling(failures *preflight.Failures, c impact.Case) (explained bool) {
	if failures == nil || !p.target.Engine.ReadsDescriptions() {
		return false
	}
	old := c.Old.Version(c.OldVersion).Schema
	finding := func(kind schemadiff.Kind) result.Finding {
		f := result.Finding{Version: c.NewVersion, Gates: result.Gates{Preflight: result.Rejected}}
		if c.OldVersion == c.NewVersion {
			return rule.Finding(kind, f)
		}
		f.FromVersion = c.OldVersion
		return rule.Finding(rule.ServedMismatch, f)
	}
	if c.OldVersion == c.NewVersion {
		old = p.preflight.AsRead(old)
	}
	var first []schemadiff.Change
	descriptions := 0
	schemadiff.Spelling(old, c.New.Version(c.NewVersion).Schema, func(change *schemadiff.Change) {
		empty := change.Kind == schemadiff.Respelled
		if empty && !p.target.Engine.Literal || !p.preflight.Blames(failures, change) {
			return
		}
		explained = true
		if !empty {
			descriptions++
		}
		if empty || descriptions <= namedDescriptions {
			c.Change = *change
			c.Change.Path = slices.Clone(change.Path)
			if empty {
				p.reportChange(finding(change.Kind), c)
			} else {
				first = append(first, c.Change)
			}
		}
	})
	switch {
	case descriptions == 1:
		c.Change = first[0]
		c.Change.Old, c.Change.New = description(c.Change.OldNode.Keywords.Description), description(c.Change.NewNode.Keywords.Description)
		p.reportChange(finding(schemadiff.DescriptionEdited), c)
	case descriptions > 1:
		p.reportDescriptions(finding(schemadiff.DescriptionEdited), first, descriptions)
	}
	return explained
}

// namedDescriptions is how many fields a finding on several descriptions names.
const namedDescriptions = 2

func description(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return rule.Fact(text)
}

func (p *pair) reportDescriptions(f result.Finding, first []schemadiff.Change, all int) {
	fields := fmt.Sprintf("%s and %s", first[0].Path, first[1].Path)
	if all > len(first) {
		fields = fmt.Sprintf("%s, %s and %d more", first[0].Path, first[1].Path, all-len(first))
	}
	f.Keyword, f.New, f.Message = "description", rule.Fact(fields), "descriptions edited at "+fields+between(&f)
	o := occurrence{Finding: f}
	if p.prove {
		o.harmless = impact.OnlyDocumentation
		o.Impact, o.Detail = result.Harmless, []string{o.harmless}
	}
	p.record(&o)
}
