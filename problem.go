package sobolev

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/pairing"
)

// Problem is a function on a box, as text.
type Problem struct {
	// Variables declares the inputs in order, each like "x=0:2*pi".
	// They add to or override the ranges of a problem file.
	Variables []string `json:"variables,omitempty"`
	// Formulas holds one formula for each output. "name = formula" names the output.
	Formulas []string `json:"formulas,omitempty"`
	// File is the text of a problem file, in place of Formulas, and FileName names it in messages.
	File     string `json:"file,omitempty"`
	FileName string `json:"file_name,omitempty"`
}

// ReadProblem reads a problem file, in UTF-8 or, with a byte-order mark, in UTF-16.
func ReadProblem(path string) (Problem, error) {
	file, err := os.Open(path)
	if err != nil {
		return Problem{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, formula.MaxBytes+1))
	if err != nil {
		return Problem{}, err
	}
	if len(text) > formula.MaxBytes {
		return Problem{}, fmt.Errorf("%s is past the limit of 1 MB for a problem file; name repeated parts once", path)
	}
	return Problem{File: string(text), FileName: path}, nil
}

func (p Problem) clone() Problem {
	p.Variables, p.Formulas = slices.Clone(p.Variables), slices.Clone(p.Formulas)
	return p
}

func formulaTarget(problem *formula.Problem) *model.Target {
	source := model.Formula(Problem(problem.Source).clone())
	if source.FileName != "" {
		source.FileName = filepath.Base(source.FileName) // the folder means nothing to whoever gets the file
	}
	return &model.Target{Kind: model.FormulaTarget, Formula: &source}
}

func (p Problem) hasFormulas() bool { return pairing.HasFormulas(formula.Source(p)) }

func (m *Model) pairWith(ctx context.Context, target Problem, alone bool) (pairing.Pairing, error) {
	return pairing.With(ctx, &m.data.Description, formula.Source(target), alone)
}
