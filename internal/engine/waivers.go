package engine

import (
	"path/filepath"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// readWaivers adds a package's own waivers to those of the audit. It must not be called while packages are being audited.
func (r *run) readWaivers(pkg string) error {
	after := r.sides.After
	if r.options.isConfig(after.WaiverFile(pkg)) {
		return nil
	}
	waivers, err := waiversOf(after, pkg)
	if err != nil || len(waivers) == 0 {
		return err
	}
	if before, known := r.waiversBefore(pkg); known {
		config.MarkNew(waivers, before)
	}
	r.waivers.AddFor(pkg, waivers)
	return nil
}

// isConfig reports whether a file is the one from which the request has its waivers.
func (o *Request) isConfig(path string) bool {
	return path != "" && o.ConfigFile != "" && disk.Disk(disk.Now).Same(path, o.ConfigFile)
}

func waiversOf(side *source.Source, pkg string) ([]result.Waiver, error) {
	path := side.WaiverFile(pkg)
	if path == "" {
		return nil, nil
	}
	return config.PackageWaivers(side.Files(), path, pkg)
}

// waiversBefore gives a package's own waivers before the change, and whether the baseline can tell.
func (r *run) waiversBefore(pkg string) (waivers []result.Waiver, known bool) {
	if saved, isSaved := r.baseline.(savedReport); isSaved {
		return saved.Waivers, true
	}
	if before := r.sides.Before; before != nil && before.Origin.Kind == result.FromRepository {
		waivers, _ = waiversOf(before, pkg) // a file that did not parse waived nothing
		return waivers, true
	}
	return nil, false
}

// withoutWaivers is the result for a package whose own waivers cannot be read, so that nobody can tell what fails.
func (j *job) withoutWaivers(cause error) *audited {
	return j.unknown([]result.Problem{{Kind: rule.Unreadable, File: j.waiverFile(), Line: config.LineOf(cause), Message: cause.Error()}})
}

func (j *job) waiverFile() string {
	return filepath.ToSlash(j.run.sides.After.WaiverFile(j.listed.Name))
}

// unusedConfigs warns of each file that looks like a config, and that the audit of some packages does not read.
func (r *run) unusedConfigs(packages []string) []result.Problem {
	return lists.Map(slices.DeleteFunc(r.sides.After.StrayConfigs(packages), r.options.isConfig), func(path string) result.Problem {
		file, cure := filepath.ToSlash(path), "name it with --config"
		if filepath.Base(path) != config.DefaultName {
			cure = "the name of a config file is " + config.DefaultName
		} else if r.sides.After.Origin.Kind == result.FromRepository {
			cure += ", or move one package's waivers to operators/PACKAGE/" + config.DefaultName
		}
		problem := result.Problem{Kind: rule.ConfigNotRead, File: file, Message: file + " is not read; " + cure}
		r.sources.Warn(problem.Message)
		return problem
	})
}
