//go:build interop

package interop_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fence    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	fileName = regexp.MustCompile(`^(?:#|//) (\w+\.\w+)\n`)
)

// TestManual follows each page in an empty folder. An sh block is run, and a
// text block is the end of what the sh block before it prints. Any other block
// is saved under the name in its first line, and must be named by a later command.
func TestManual(t *testing.T) {
	for _, page := range []string{"milp", "verifier", "pytorch", "firmware", "gallery"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("..", "..", "docs", page+".md"))
			if err != nil {
				t.Fatal(err)
			}
			follow(t, fence.FindAllStringSubmatch(string(text), -1))
		})
	}
}

func follow(t *testing.T, blocks [][]string) {
	folder, printed, compared := t.TempDir(), "", false
	unused := map[string]bool{}
	for _, block := range blocks {
		switch language, body := block[1], block[2]; language {
		case "sh":
			printed = run(t, folder, body)
			for _, word := range strings.Fields(body) {
				delete(unused, word)
			}
		case "text":
			if compared = true; !strings.HasSuffix(printed, body) {
				t.Errorf("the page shows\n%sbut the commands print\n%s", body, printed)
			}
		default:
			unused[save(t, folder, body)] = true
		}
	}
	if !compared || len(unused) > 0 {
		t.Errorf("the page shows no output, or no command uses %v", unused)
	}
}

func run(t *testing.T, folder, commands string) string {
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", commands)
	cmd.Dir, cmd.Stderr = folder, &complaints
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s%v\n%s%s", commands, err, printed, complaints.String())
	}
	return string(printed)
}

func save(t *testing.T, folder, body string) string {
	name := fileName.FindStringSubmatch(body)
	if name == nil {
		t.Fatalf("this block does not start with a file name:\n%s", body)
	}
	if err := os.WriteFile(filepath.Join(folder, name[1]), []byte(body), 0o644); err != nil {
		t.Fatal(err)
	}
	return name[1]
}
