package format

import (
	"context"
	"os"

	"github.com/sobolev/sobolev/internal/atomicfile"
	"github.com/sobolev/sobolev/internal/format/onnx"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/verify"
	"github.com/sobolev/sobolev/relu"
)

// File is a file that was written, with a line about it if there is something to know.
type File struct {
	Path    string `json:"path"`
	Summary string `json:"summary,omitempty"`
}

// CheckOutputs reports the first path that Save could not write, and changes nothing.
func CheckOutputs(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if _, err := find("write", path); err != nil {
			return err
		}
		if err := atomicfile.Check(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// Save writes m to every path, or changes none of them. batch is the number of
// points that an ONNX model takes at once, or 0 for any.
func Save(ctx context.Context, m *model.Model, paths []string, batch int) ([]File, error) {
	s := saver{model: m, ranged: m, batch: batch}
	defer s.discard()
	for _, path := range paths {
		if err := s.add(ctx, path); err != nil {
			return nil, err
		}
	}
	if err := atomicfile.Commit(s.staged...); err != nil {
		return nil, err
	}
	return s.files, nil
}

type saver struct {
	model, ranged *model.Model // the second gains ranges once a format takes them
	batch         int
	staged        []*atomicfile.File
	files         []File
}

func (s *saver) discard() {
	for _, file := range s.staged {
		file.Discard()
	}
}

func (s *saver) add(ctx context.Context, path string) error {
	f, err := find("write", path)
	if err != nil {
		return err
	}
	m := s.model
	if f.ranges(m) {
		s.ranged = WithRanges(s.ranged)
		m = s.ranged
	}
	if err := s.stage(ctx, path, m, f.write); err != nil || f.extension != onnxExtension {
		return err
	}
	bounds := path + onnx.BoundsSuffix
	if m.Box != nil {
		return s.stage(ctx, bounds, m, func(t target) (string, error) { return "", onnx.WriteBounds(t, m) })
	}
	if _, err := os.Stat(bounds); err == nil {
		s.files[len(s.files)-1].Summary = "it has no box, but OMLT will take one from the older " + bounds
	}
	return nil
}

// WithRanges returns m with a proved range for each neuron, unless it has no box.
func WithRanges(m *model.Model) *model.Model {
	if m.Ranges != nil || m.Box == nil {
		return m
	}
	ranged, box := *m, make([]relu.Range, len(m.Box))
	for i, side := range m.Box {
		box[i] = relu.Range{Lo: side[0], Hi: side[1]}
	}
	ranged.Ranges = verify.Ranges(m.Network, box)
	return &ranged
}

func (s *saver) stage(ctx context.Context, path string, m *model.Model, write func(target) (string, error)) error {
	file, err := atomicfile.Create(ctx, path)
	if err != nil {
		return err
	}
	s.staged = append(s.staged, file)
	summary, err := write(target{file, path, m, s.batch})
	if err != nil {
		return file.Explain(err)
	}
	s.files = append(s.files, File{path, summary})
	return file.Sync()
}
