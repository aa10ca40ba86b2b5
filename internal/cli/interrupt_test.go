//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestASignalLeavesTheOutputAsItWas(t *testing.T) {
	folder := t.TempDir()
	output := filepath.Join(folder, "y.csv")
	if err := os.WriteFile(output, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	var message strings.Builder
	cmd := exec.CommandContext(t.Context(), "sobolev", "eval", "../../testdata/format1.relu", "-o", output)
	cmd.Stderr = &message
	if _, err := cmd.StdinPipe(); err != nil { // stays open, so the command waits
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	files := func() int {
		entries, _ := os.ReadDir(folder)
		return len(entries)
	}
	for tries := 0; files() < 2; tries++ {
		if tries == 10_000 {
			t.Fatal("no temporary file appeared")
		}
		time.Sleep(3 * time.Millisecond)
	}
	// SIGINT takes the same path, but a test that runs in the background inherits it as ignored.
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
	text, _ := os.ReadFile(output)
	if cmd.ProcessState.ExitCode() != exitFailed || message.String() != "sobolev: interrupted\n" || string(text) != "old" || files() != 1 {
		t.Errorf("%v, %q; the output holds %q, among %d files", cmd.ProcessState, &message, text, files())
	}
}
