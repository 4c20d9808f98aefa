package cli

import (
	"io"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/catalog-audit/catalog-audit/pkg/audit"
)

// progressBar counts bundles on a terminal, and leaves no trace when it ends.
type progressBar struct {
	container *mpb.Progress
	bar       *mpb.Bar
}

// showProgress connects options to a bar, if stderr can draw one. Call stop
// before writing the result.
func (a *app) showProgress(options *audit.Options) (stop func()) {
	if !drawsEscapes(a.stderr) {
		return func() {}
	}
	container := mpb.New(mpb.WithOutput(a.stderr), mpb.WithWidth(40))
	label := decor.Any(func(s decor.Statistics) string {
		if s.Total == 0 {
			return "Reading the catalog"
		}
		return "Checking bundles"
	}, decor.WCSyncSpaceR)
	bar := container.AddBar(0, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(label),
		mpb.AppendDecorators(decor.CountersNoUnit("%d/%d "), decor.Elapsed(decor.ET_STYLE_GO)))
	a.bar = &progressBar{container, bar}
	options.Progress = func(done, total int) {
		bar.SetTotal(int64(total), false)
		bar.SetCurrent(int64(done))
	}
	return func() {
		bar.Abort(true)
		container.Wait()
		a.bar = nil
	}
}

// above is where to write lines that must not be drawn over.
func (p *progressBar) above() io.Writer { return p.container }
