//go:build unix

package manual_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

var (
	update = flag.Bool("update", false, "rewrite the outputs and pictures that the pages show")
	tools  = flag.Bool("tools", false, "also run the examples that need gcc, or the Python that .ci/run installs")

	fileName  = regexp.MustCompile(`^(?:#|//) (\w+\.\w+)\b`)
	needsTool = regexp.MustCompile(`(?m)^(python|gcc) `)
	figure    = regexp.MustCompile(`\s*-?\d[\d.]*(e[-+]\d+)?\s*`)
)

// TestExamples follows each page in a folder that holds a copy of docs, what the README's first command
// writes, and the files that the page takes for the reader's own, which testdata/PAGE.sh makes.
//
//	sh             is run by bash, and must succeed
//	text           is all that the block before it prints
//	text varies    likewise, but its figures depend on the processor
//	go             see TestGoBlocksQuoteExamples
//	any other      is saved under the name in its first line, for a later command; python without a name is run
func TestExamples(t *testing.T) {
	all := pages(t)
	for _, p := range all {
		if len(p.blocks()) == 0 {
			continue
		}
		t.Run(p.name(), func(t *testing.T) {
			t.Parallel()
			r := reader{T: t, folder: t.TempDir()}
			r.check(os.CopyFS(filepath.Join(r.folder, "docs"), os.DirFS(filepath.Join(root, "docs"))))
			r.shell(all[0].blocks()[0].body)
			if scripts, _ := filepath.Glob(filepath.Join("testdata", p.name()+".sh")); scripts != nil {
				r.shell(read(t, scripts[0]))
			}
			if text := r.follow(p); *update && !t.Failed() {
				r.rewrite(p, text)
			}
		})
	}
}

type reader struct {
	*testing.T
	folder string
}

func (r reader) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

// follow returns the page with the outputs that were found.
func (r reader) follow(p page) string {
	var printed *string // nil if the last commands were skipped
	var unused []string
	var fresh strings.Builder
	copied := 0
	for _, b := range p.blocks() {
		switch name := fileName.FindStringSubmatch(b.body); {
		case b.kind == "go":
		case b.kind == "sh":
			unused = slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(strings.Fields(b.body), name) })
			if printed = nil; *tools || !needsTool.MatchString(b.body) {
				printed = new(r.shell(b.body))
			}
		case b.kind == "text" || b.kind == "text varies":
			if printed != nil {
				r.compare(b, *printed)
				fresh.WriteString(p.text[copied:b.offset] + *printed)
				copied = b.offset + len(b.body)
			}
		case b.kind != "" && name != nil:
			r.check(os.WriteFile(filepath.Join(r.folder, name[1]), []byte(b.body), 0o644))
			unused = append(unused, name[1])
		case b.kind == "python":
			if printed = nil; *tools {
				printed = new(r.run("python", "-c", b.body))
			}
		default:
			r.Errorf("this block is neither commands, nor their output, nor a file with its name:\n%s", b.body)
		}
	}
	if len(unused) > 0 {
		r.Errorf("no command uses %v", unused)
	}
	return fresh.String() + p.text[copied:]
}

// shell runs the command under test, and not one that Go would build.
func (r reader) shell(commands string) string {
	return r.run("bash", "-eu", "-o", "pipefail", "-c", strings.ReplaceAll(commands, "go run ./cmd/sobolev", "sobolev"))
}

func (r reader) run(program string, args ...string) string {
	cmd := exec.CommandContext(r.Context(), program, args...)
	cmd.Dir = r.folder
	printed, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s%v\n%s", args[len(args)-1], err, printed)
	}
	return string(printed)
}

// compare leaves figures out unless the processor is, like the pages', an amd64 with FMA: others round differently, which steers the searches.
func (r reader) compare(b block, printed string) {
	shown, found := b.body, printed
	if b.kind == "text varies" || !cpu.X86.HasFMA {
		shown, found = figure.ReplaceAllString(shown, "#"), figure.ReplaceAllString(found, "#")
	}
	if shown != found && !*update {
		r.Errorf("the page shows\n%sbut the commands print\n%sIf that is right, run go test ./internal/manual -update", b.body, printed)
	}
}

// rewrite stores the page, and each of its pictures that its commands drew.
func (r reader) rewrite(p page, text string) {
	if text != p.text {
		r.check(os.WriteFile(p.path, []byte(text), 0o644))
	}
	for _, picture := range matches(`!\[.*\]\((.*)\)`, p.text) {
		drawn := read(r.T, filepath.Join(r.folder, filepath.Base(picture)))
		r.check(os.WriteFile(filepath.Join(filepath.Dir(p.path), picture), []byte(drawn), 0o644))
	}
}
