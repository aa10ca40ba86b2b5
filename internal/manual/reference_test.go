package manual_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev"
)

func TestGoBlocksQuoteExamples(t *testing.T) {
	var examples []string
	for _, s := range sources(t) {
		examples = append(examples, s.checkedExamples()...)
	}
	for _, p := range pages(t) {
		for _, b := range p.blocks() {
			if b.kind == "go" && !slices.ContainsFunc(examples, func(body string) bool { return strings.Contains(body, "\n"+b.body) }) {
				t.Errorf("%s: these are not lines of an Example function with an output:\n%s", p.name(), b.body)
			}
		}
	}
}

func TestFormulasPageHasEveryName(t *testing.T) {
	text, all := doc(t, "formulas").text, sources(t)
	var known []string
	for _, table := range []string{"builtins", "functions", "constants", "prefixes"} {
		var names []string
		for _, s := range all {
			if s.folder == "internal/formula" && !s.isTest {
				names = append(names, s.literals(table)...)
			}
		}
		if known = append(known, names...); len(names) == 0 {
			t.Errorf("package formula has no table %s", table)
		}
	}
	_, functions, _ := strings.Cut(text, "## Numbers and names")
	functions, _, _ = strings.Cut(functions, "## Ranges")
	listed := matches("`([^`(]+)[^`]*`", functions)
	for _, name := range known {
		if !slices.Contains(listed, name) {
			t.Errorf("the page lacks %s", name)
		}
	}
	for _, cells := range matches(`(?m)^\|([^|]*\|[^|]*)\|`, functions) {
		for _, name := range matches("`([^`(]+)[^`]*`", cells) {
			if !slices.Contains(known, name) {
				t.Errorf("the page has %s, which is no function", name)
			}
		}
	}
}

func TestJSONKeysAreDescribed(t *testing.T) {
	for name, types := range map[string][]reflect.Type{
		"commands": {reflect.TypeFor[sobolev.Report](), reflect.TypeFor[sobolev.InputReport](), reflect.TypeFor[sobolev.OutputReport](), reflect.TypeFor[sobolev.File]()},
		"certify":  {reflect.TypeFor[sobolev.Certification](), reflect.TypeFor[sobolev.OutputRange]()},
		"measure":  {reflect.TypeFor[sobolev.Measurement]()},
		"train":    {reflect.TypeFor[sobolev.Training](), reflect.TypeFor[sobolev.TrainErrors]()},
	} {
		text := doc(t, name).text
		for _, structure := range types {
			for field := range structure.Fields() {
				if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" && !strings.Contains(text, "`"+key+"`") {
					t.Errorf("%s lacks the key %s of %v", name, key, structure)
				}
			}
		}
	}
}

func TestNamedTestsExist(t *testing.T) {
	var declared []string
	for _, s := range sources(t) {
		declared = append(declared, matches(`(?m)^func (\w+)\(`, s.text)...)
	}
	for _, p := range pages(t) {
		for _, name := range matches("`((?:Test|Example|Benchmark|Fuzz)[A-Z_]\\w*)`", p.text) {
			if !slices.Contains(declared, name) {
				t.Errorf("%s names %s, which does not exist", p.name(), name)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for _, p := range all {
		for _, link := range matches(`\]\(([^):]+)\)`, fence.ReplaceAllString(p.text, "")) {
			path, anchor, _ := strings.Cut(link, "#")
			if path = filepath.Join(filepath.Dir(p.path), path); strings.HasPrefix(link, "#") {
				path = p.path
			}
			if _, err := os.Stat(path); err != nil || anchor != "" && !slices.Contains(anchors(read(t, path)), anchor) {
				t.Errorf("%s: the link %s is broken", p.name(), link)
			}
		}
	}
	for _, p := range all[1:] {
		if !strings.Contains(all[0].text, "(docs/"+p.name()+".md)") {
			t.Errorf("the README does not list %s", p.name())
		}
	}
}

// anchors names the headings as GitHub does.
func anchors(text string) (all []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range matches(`(?m)^#+ (.*)`, text) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return all
}

// TestImportsPointDown holds the module to the table of packages, where a folder stands for those in it too.
func TestImportsPointDown(t *testing.T) {
	_, table, _ := strings.Cut(doc(t, "architecture").text, "## Packages")
	rows := map[string]int{}
	for row, cell := range matches("(?m)^\\| (`[^|]*) \\|", table) {
		for _, folder := range matches("`(.*?)`", cell) {
			rows[folder] = row
			if _, err := os.Stat(filepath.Join(root, folder)); err != nil {
				t.Error(err)
			}
		}
	}
	rowOf := func(folder string) int {
		for within := folder; ; within = filepath.ToSlash(filepath.Dir(within)) {
			if row, listed := rows[within]; listed && (within != "." || folder == ".") {
				return row
			} else if within == "." {
				t.Fatalf("the table lacks %s", folder)
			}
		}
	}
	for _, s := range sources(t) {
		row := rowOf(s.folder)
		for _, spec := range s.Imports {
			if path, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && !s.isTest {
				if imported := filepath.ToSlash(filepath.Clean("." + path)); rowOf(imported) < row {
					t.Errorf("%s imports %s, which is above it", s.folder, imported)
				}
			}
		}
	}
}
