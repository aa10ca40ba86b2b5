package cli

import (
	"os"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// progress is a spinner with the current stage. It shows on standard error, if that is a terminal.
type progress struct {
	stage   atomic.Pointer[string]
	display *mpb.Progress
	spinner *mpb.Bar
}

func startProgress() *progress {
	p := &progress{display: mpb.New(mpb.WithOutput(os.Stderr))}
	p.show("")
	stage := decor.Any(func(decor.Statistics) string { return *p.stage.Load() }, decor.WC{C: decor.DextraSpace | decor.DindentRight})
	p.spinner = p.display.AddSpinner(0, mpb.BarWidth(1), mpb.AppendDecorators(stage, decor.Elapsed(decor.ET_STYLE_GO)))
	return p
}

func (p *progress) show(stage string) { p.stage.Store(&stage) }

// stop clears the line.
func (p *progress) stop() {
	p.spinner.Abort(true)
	p.display.Wait()
}
