// Package manual_test holds the README and the pages under docs to what the code does.
//
// After a change to what the examples print, -update rewrites the outputs and pictures that the pages show:
//
//	go test ./internal/manual -update
package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sobolev/sobolev/internal/cli"
)

const root = "../.."

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sobolev": func() { os.Exit(cli.Main()) }})
}

type page struct{ path, text string }

func (p page) name() string { return strings.TrimSuffix(filepath.Base(p.path), ".md") }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func doc(t *testing.T, name string) page {
	t.Helper()
	path := filepath.Join(root, "docs", name+".md")
	if name == "README" {
		path = filepath.Join(root, "README.md")
	}
	return page{path, read(t, path)}
}

// pages lists the README first.
func pages(t *testing.T) []page {
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	all := []page{doc(t, "README")}
	for _, path := range paths {
		all = append(all, page{path, read(t, path)})
	}
	return all
}

// block is a fenced block. Its body starts at that offset in the page.
type block struct {
	kind, body string
	offset     int
}

var fence = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

func (p page) blocks() (all []block) {
	for _, at := range fence.FindAllStringSubmatchIndex(p.text, -1) {
		all = append(all, block{p.text[at[2]:at[3]], p.text[at[4]:at[5]], at[4]})
	}
	return all
}

// matches lists what the first group of a pattern matches.
func matches(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}
