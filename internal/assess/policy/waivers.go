package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/suggest"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Waivers matches a run's waivers, and notes which were used. It is safe for
// concurrent use, but for AddFor.
type Waivers struct {
	*waiverList
	// openShift is the release at hand, if any.
	openShift string
}

// waiverList is shared by the runs for all releases of OpenShift.
type waiverList struct {
	list  []*waiver
	today string
}

type waiver struct {
	result.Waiver
	// foreign marks a waiver in one package's file that names another package. It never applies.
	foreign  bool
	path     *regexp.Regexp
	releases []string
	expired  bool
	used     atomic.Bool
}

// CheckWaiver says what is wrong with a waiver, if anything.
func CheckWaiver(w result.Waiver) error {
	if strings.TrimSpace(w.Reason) == "" {
		return errors.New("a waiver needs a reason")
	}
	if w.Package+w.From+w.To == "" && !selectsFindings(w) {
		return errors.New("a waiver needs at least one of package, from, to, crd, path, rule and finding")
	}
	if _, err := time.Parse(time.DateOnly, w.Expires); w.Expires != "" && err != nil {
		return fmt.Errorf("expires is %q; write a date such as 2030-01-31", w.Expires)
	}
	if w.Path != "" && !strings.ContainsAny(w.Path[:1], ".*[") {
		return fmt.Errorf("path is %q; a path starts with a dot, as in .spec.**", w.Path)
	}
	if _, err := releasesOf(w); err != nil {
		return err
	}
	ids := rule.Waivable()
	if w.Rule != "" && !slices.Contains(ids, w.Rule) {
		return fmt.Errorf("there is no rule %q%s", w.Rule, suggest.Hint(w.Rule, ids))
	}
	return nil
}

func releasesOf(w result.Waiver) ([]string, error) {
	if w.OpenShift == "" {
		return nil, nil
	}
	return release.ParseOpenShift(w.OpenShift)
}

// NewWaivers checks waivers, and sets aside those that expired before today.
func NewWaivers(waivers []result.Waiver, now time.Time) (*Waivers, error) {
	all := &Waivers{waiverList: &waiverList{today: now.UTC().Format(time.DateOnly)}}
	for i, w := range waivers {
		if err := CheckWaiver(w); err != nil {
			return nil, fmt.Errorf("waiver %d: %w", i+1, err)
		}
		all.add(w, false)
	}
	return all, nil
}

// AddFor adds checked waivers that hold for one package alone.
func (ws *Waivers) AddFor(pkg string, waivers []result.Waiver) {
	for _, w := range waivers {
		ws.add(w, w.Package != pkg)
	}
}

func (ws *Waivers) add(w result.Waiver, foreign bool) {
	releases, _ := releasesOf(w) // CheckWaiver has read them
	ws.list = append(ws.list, &waiver{Waiver: w, foreign: foreign, releases: releases, path: compileGlob(w.Path), expired: w.Expires != "" && w.Expires < ws.today})
}

// On gives the waivers as they hold on a release of OpenShift. A use counts for all releases.
func (ws *Waivers) On(openShift string) *Waivers { return &Waivers{ws.waiverList, openShift} }

// compileGlob treats only stars as special, since paths hold brackets and braces.
func compileGlob(glob string) *regexp.Regexp {
	pattern := strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^.]*`).Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "")))
	return regexp.MustCompile(`(?s)^` + pattern + `$`)
}

func selectsFindings(w result.Waiver) bool { return w.CRD+w.Path+w.Rule+w.Finding != "" }

func fits(selector, value string) bool { return selector == "" || selector == value }

func (ws *Waivers) fitsEdge(w *waiver, pkg, from, to string) bool {
	inForce := !w.expired && !w.foreign && (w.releases == nil || slices.Contains(w.releases, ws.openShift))
	return inForce && fits(w.Package, pkg) && fits(w.From, from) && fits(w.To, to)
}

func (w *waiver) fitsFinding(f *result.Finding) bool {
	return fits(w.CRD, f.CRD) && fits(w.Rule, f.Rule) && fits(w.Finding, f.ID) && (w.Path == "" || f.Path != "" && w.path.MatchString(f.Path))
}

// apply lists on the edge the waivers that cover any of its findings, and
// returns the findings covered.
func (ws *Waivers) apply(pkg string, e *result.Edge, findings []*result.Finding, reasons []string) map[string]bool {
	var waived map[string]bool
	for i, w := range ws.list {
		if !ws.fitsEdge(w, pkg, e.From, e.To) {
			continue
		}
		applies := false
		for _, f := range findings {
			// A waiver for a whole edge has nothing to do with hazards and notes that fail nothing.
			if w.fitsFinding(f) && (selectsFindings(w.Waiver) || f.Gates != result.Gates{} || slices.Contains(reasons, f.ID)) {
				if waived == nil {
					waived = map[string]bool{}
				}
				waived[f.ID], applies = true, true
			}
		}
		if applies {
			w.used.Store(true)
			e.Waivers = append(e.Waivers, i)
		}
	}
	return waived
}

// applyToUnknown waives an edge that could not be checked, but only by a waiver that names
// a bundle. A broader waiver must not hide a registry that is down.
func (ws *Waivers) applyToUnknown(pkg string, e *result.Edge) (waived bool) {
	for i, w := range ws.list {
		if ws.fitsEdge(w, pkg, e.From, e.To) && w.From+w.To != "" && !selectsFindings(w.Waiver) {
			w.used.Store(true)
			waived = true
			if !slices.Contains(e.Waivers, i) {
				e.Waivers = append(e.Waivers, i)
			}
		}
	}
	return waived
}

func (ws *Waivers) applyToStranded(pkg, bundle string) (waived bool) {
	for _, w := range ws.list {
		if ws.fitsEdge(w, pkg, bundle, "") && w.CRD+w.Path+w.Finding == "" && fits(w.Rule, rule.Stranded) {
			w.used.Store(true)
			waived = true
		}
	}
	return waived
}

// applyToDefect takes a waiver that names the kind of defect as its rule, or one
// for the whole package. A waiver for an edge says nothing of the graph, and a broad
// one must not hide what was never checked.
func (ws *Waivers) applyToDefect(pkg string, problem result.Problem) (waived bool) {
	for _, w := range ws.list {
		selects := w.Rule == problem.Kind || w.Rule+w.To == "" && !problem.Unchecked
		if selects && w.CRD+w.Path+w.Finding == "" && ws.fitsEdge(w, pkg, "", problem.Bundle) {
			w.used.Store(true)
			waived = true
		}
	}
	return waived
}

// Report gives each waiver its status, after a run for some releases of OpenShift.
// coveredInFull says whether it saw every edge of a package, or of the catalog for "".
func (ws *Waivers) Report(openShift []string, coveredInFull func(pkg string) bool) []result.Waiver {
	var list []result.Waiver
	for _, w := range ws.list {
		described := w.Waiver
		switch {
		case w.expired:
			described.Status = result.WaiverExpired
		case w.used.Load():
			described.Status = result.WaiverUsed
		case w.foreign, coveredInFull(w.Package) && sets.New(openShift...).HasAll(w.releases...):
			described.Status = result.WaiverUnused
		default:
			described.Status = result.WaiverOutOfScope
		}
		list = append(list, described)
	}
	return list
}

// Untracked gives the same waivers, for a run whose use of them does not count.
func (ws *Waivers) Untracked() *Waivers {
	copies := lists.Map(ws.list, func(w *waiver) *waiver {
		return &waiver{Waiver: w.Waiver, foreign: w.foreign, path: w.path, releases: w.releases, expired: w.expired}
	})
	return &Waivers{&waiverList{copies, ws.today}, ws.openShift}
}
