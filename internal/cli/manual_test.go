package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const docs = "../../docs"

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// manualOf follows a command's link in the table of commands, to a page or to one section of it.
func manualOf(t *testing.T, cmd *cobra.Command) string {
	t.Helper()
	text := readPage(t, filepath.Join(docs, "commands.md"))
	link := regexp.MustCompile("\\[`" + cmd.Name() + "`\\]\\(([^#)]*)#?([^)]*)\\)").FindStringSubmatch(text)
	if link == nil {
		t.Fatalf("the table of commands lacks %s", cmd.Name())
	}
	if link[1] != "" {
		text = readPage(t, filepath.Join(docs, link[1]))
	}
	if link[2] != "" {
		_, text, _ = strings.Cut(text, "\n## "+link[2]+"\n")
		text, _, _ = strings.Cut(text, "\n## ")
	}
	return text
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		text := manualOf(t, cmd)
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			spelt := "--" + flag.Name
			if flag.Shorthand != "" {
				spelt = "-" + flag.Shorthand
			}
			if !regexp.MustCompile("`" + spelt + "[ `]").MatchString(text) {
				t.Errorf("the manual of %s lacks %s", cmd.Name(), spelt)
			}
			// A page that leaves a flag to another need not repeat its words.
			if words, ok := flag.Value.(choice); ok && strings.Contains(text, "| `"+spelt+" ") {
				for _, word := range words.options {
					if !regexp.MustCompile("[ `]" + word + "`").MatchString(text) {
						t.Errorf("the manual of %s lacks %s %s", cmd.Name(), spelt, word)
					}
				}
			}
		})
	}
}

func TestManualHasNoOtherFlags(t *testing.T) {
	known := []string{"help", "version", "json", "gc-sections"} // the last is the linker's
	for _, cmd := range newRoot().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	}
	pages, _ := filepath.Glob(filepath.Join(docs, "*.md"))
	for _, page := range append(pages, filepath.Join(docs, "..", "README.md")) {
		for _, match := range regexp.MustCompile("`--(\\w[\\w-]*)").FindAllStringSubmatch(readPage(t, page), -1) {
			if !slices.Contains(known, match[1]) {
				t.Errorf("%s has --%s, which no command takes", page, match[1])
			}
		}
	}
}

func TestHelpExamplesAreWellFormed(t *testing.T) {
	words := regexp.MustCompile(`'[^']*'|\S+`)
	for _, owner := range append(newRoot().Commands(), newRoot()) {
		if owner.Example == "" {
			t.Errorf("%s has no example", owner.Name())
		}
		for line := range strings.Lines(owner.Example) {
			var args []string
			for _, word := range words.FindAllString(line, -1)[1:] {
				args = append(args, strings.Trim(word, "'"))
			}
			root := newRoot()
			for _, cmd := range root.Commands() {
				cmd.RunE = func(*cobra.Command, []string) error { return nil }
			}
			if root.SetArgs(args); root.Execute() != nil {
				t.Errorf("this example is refused: %s", line)
			}
		}
	}
}
