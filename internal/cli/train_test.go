//go:build unix

package cli

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sobolev/sobolev"
)

func TestASignalKeepsTheBestNetworkSoFar(t *testing.T) {
	output := filepath.Join(t.TempDir(), "net.relu")
	// A signal that comes before the first step is a plain interruption, so try later and later.
	for wait := 200 * time.Millisecond; wait < time.Minute; wait *= 2 {
		var report strings.Builder
		cmd := exec.CommandContext(t.Context(), "sobolev", "train", "x^2", "--var", "x=0:1", "--widths", "8", "--steps", "1000000000", "-o", output)
		cmd.Stdout = &report
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(wait)
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if cmd.Wait() != nil {
			continue
		}
		if _, err := sobolev.Load(output); err != nil || !strings.Contains(report.String(), " of 1000000000 steps") {
			t.Errorf("loading gives %v, after the report %q", err, &report)
		}
		return
	}
	t.Error("every signal made the command fail")
}
