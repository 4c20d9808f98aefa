package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/catalog-audit/catalog-audit/internal/engine/config"
	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/input/layout"
)

// input is something that a command reads, and that no output may overwrite.
type input struct {
	role string // how a message calls it
	name string // as the user gave it
	// folderReads says which files are read if the input is a folder.
	folderReads folderReader
	// isCatalog is set if the input may be a catalog folder, where any new file is read too.
	isCatalog bool
	// isBaseline is set if the input may be a saved report, which a newer one may replace.
	isBaseline bool
}

// auditInputs lists the inputs of a command, once the config file has set its defaults.
func auditInputs(cmd *cobra.Command, f *auditFlags) []input {
	var inputs []input
	add := func(role string, reads folderReader, names ...string) {
		for _, name := range names {
			inputs = append(inputs, input{role: role, name: name, folderReads: reads})
		}
	}
	if args := cmd.Flags().Args(); cmd.Name() == "diff" {
		add("the operand", bundleReads, args...)
	} else if cmd.Name() == "cluster" {
		for _, name := range args {
			inputs = append(inputs, input{role: "the catalog", name: name, folderReads: catalogReads, isCatalog: true})
		}
		dumps, _ := cmd.Flags().GetStringArray("from") // the command declares it
		add("--from", extensionsRead, dumps...)
		add("the kubeconfig", nil, append(filepath.SplitList(os.Getenv("KUBECONFIG")), cmd.Flag("kubeconfig").Value.String())...)
	} else {
		if cmd.Name() != "check" && cmd.Name() != "fix" {
			args = args[:1]
		}
		for _, name := range args {
			inputs = append(inputs, input{role: "the catalog", name: name, folderReads: sourceReads, isCatalog: true})
		}
	}
	inputs = append(inputs, input{role: "--baseline", name: f.options.Baseline, folderReads: sourceReads, isCatalog: true, isBaseline: true})
	add("--bundles", bundlesRead, f.options.BundleDirs...)
	add("--candidate", bundleReads, f.candidates...)
	add("--extensions", extensionsRead, f.extensions...)
	add("the config", nil, cmp.Or(f.config, config.DefaultName))
	add("the auth file", nil, cmp.Or(f.options.AuthFile, os.Getenv("REGISTRY_AUTH_FILE")))
	add("--cert-dir", certificatesRead, f.options.CertDir)
	return inputs
}

// refuseOverwrite fails if an output would replace a file that the command reads.
func (a *app) refuseOverwrite(ctx context.Context, outputs []output) error {
	for _, o := range outputs {
		if info, err := os.Stat(o.file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		for _, in := range a.inputs {
			if !a.reads(ctx, in, o.file) || in.isBaseline && a.renewsReport(in.name, o) {
				continue
			}
			advice := "name another file"
			if in.isCatalog && isFolder(in.name) {
				advice += ", or list this one in .indexignore if it is no part of the catalog"
			}
			return fmt.Errorf("-o %s=%s would overwrite the input (%s %s); %s", o.format, o.file, in.role, in.name, advice)
		}
	}
	return nil
}

// reads reports whether an existing file is the input, or is read as a part of it.
func (a *app) reads(ctx context.Context, in input, file string) bool {
	if in.name == "-" {
		return a.isStdin(file)
	}
	path, folderReads := in.name, in.folderReads
	if _, err := os.Stat(path); err != nil {
		path, _ = image.LocalPath(in.name)
		folderReads = layoutReads
	}
	if isFolder(path) {
		return folderReads != nil && folderReads(ctx, path, file)
	}
	return sameFile(path, file)
}

// isStdin reports whether the shell has redirected standard input from the file.
func (a *app) isStdin(file string) bool {
	stdin, ok := a.stdin.(*os.File)
	if !ok {
		return false
	}
	opened, errOpened := stdin.Stat()
	named, errNamed := os.Stat(file)
	return errOpened == nil && errNamed == nil && os.SameFile(opened, named)
}

// renewsReport reports whether the baseline is a saved report, and the output could serve as the next.
func (a *app) renewsReport(baseline string, o output) bool {
	if o.format != "json" && o.format != "yaml" || isFolder(baseline) {
		return false
	}
	_, err := a.readReport(o.file)
	return err == nil
}

// warnIfInCatalog follows the writing of a new file. It only warns, because a
// pipeline that starts from a fresh checkout never meets the file again.
func (a *app) warnIfInCatalog(file string) {
	for _, in := range a.inputs {
		if in.isCatalog && isFolder(in.name) && liesIn(in.name, file) && sourceReads(context.Background(), in.name, file) {
			a.warn(fmt.Sprintf("%s is now in the catalog folder %s, where opm and the next run will fail on it; move it, or list it in %s",
				file, in.name, filepath.Join(in.name, ".indexignore")))
			return
		}
	}
}

// liesIn is a cheap first test, so that a large folder is not searched again for a report that is written elsewhere.
func liesIn(folder, file string) bool {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path)
		return path
	}
	return layout.Within(resolve(folder), resolve(file))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
