package manual_test

import (
	"go/ast"
	godoc "go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/sobolev/sobolev"

// source is a parsed Go file of the module.
type source struct {
	*ast.File
	folder, text string // the folder is from the root, with slashes
	isTest       bool
}

func sources(t *testing.T) (all []source) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
			return err
		}
		folder, _ := filepath.Rel(root, filepath.Dir(path))
		s := source{folder: filepath.ToSlash(folder), text: read(t, path), isTest: strings.HasSuffix(path, "_test.go")}
		s.File, err = parser.ParseFile(token.NewFileSet(), path, s.text, parser.ParseComments|parser.SkipObjectResolution)
		all = append(all, s)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// checkedExamples lists the bodies of the Example functions that go test runs, as a page would indent them.
func (s source) checkedExamples() (bodies []string) {
	for _, example := range godoc.Examples(s.File) {
		if s.isTest && example.Output != "" {
			body := s.text[example.Code.Pos()-s.FileStart : example.Code.End()-s.FileStart]
			bodies = append(bodies, strings.ReplaceAll(body, "\n\t", "\n"))
		}
	}
	return bodies
}

// literals lists the strings in the declaration of a function or a variable.
func (s source) literals(name string) (all []string) {
	collect := func(n ast.Node) bool {
		if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			all = append(all, text)
		}
		return true
	}
	ast.Inspect(s.File, func(n ast.Node) bool {
		function, isFunction := n.(*ast.FuncDecl)
		if variable, ok := n.(*ast.ValueSpec); ok && variable.Names[0].Name == name || isFunction && function.Name.Name == name {
			ast.Inspect(n, collect)
		}
		return !isFunction
	})
	return all
}
