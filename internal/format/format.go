// Package format loads and saves models, in the format that a file's extension names.
package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/sobolev/sobolev/internal/format/csource"
	"github.com/sobolev/sobolev/internal/format/milp"
	"github.com/sobolev/sobolev/internal/format/nnet"
	"github.com/sobolev/sobolev/internal/format/onnx"
	"github.com/sobolev/sobolev/internal/format/onnxread"
	"github.com/sobolev/sobolev/internal/format/relufile"
	"github.com/sobolev/sobolev/internal/format/torch"
	"github.com/sobolev/sobolev/internal/model"
)

type format struct {
	extension string
	read      func(ctx context.Context, s source) (*model.Model, error) // nil if it is only written
	write     func(t target) (summary string, err error)
	ranges    func(m *model.Model) bool // whether writing m takes its neurons' ranges
}

// source is a file being read.
type source struct {
	io.Reader
	path     string
	size     int64
	withRelu bool
}

// target is a file being written.
type target struct {
	io.Writer
	path  string
	model *model.Model
	batch int
}

const onnxExtension = ".onnx"

var formats = []format{
	{
		".relu",
		func(_ context.Context, s source) (*model.Model, error) { return relufile.Read(s, s.size) },
		func(t target) (string, error) { return "", relufile.Write(t, t.model) },
		never,
	},
	{
		onnxExtension,
		func(ctx context.Context, s source) (*model.Model, error) {
			return onnxread.Read(ctx, s, s.size, filepath.Dir(s.path))
		},
		func(t target) (string, error) { return "", onnx.Write(t, t.model, t.batch) },
		withSkips,
	},
	{
		".nnet",
		func(_ context.Context, s source) (*model.Model, error) { return nnet.Read(s) },
		func(t target) (string, error) { return nnet.Write(t, t.model) },
		withSkips,
	},
	{
		".safetensors",
		func(_ context.Context, s source) (*model.Model, error) { return torch.Read(s, s.size, s.withRelu) },
		func(t target) (string, error) { return "", torch.Write(t, t.model) },
		withSkips,
	},
	{".lp", nil, func(t target) (string, error) { return milp.WriteLP(t, t.model) }, always},
	{".mps", nil, func(t target) (string, error) { return milp.WriteMPS(t, t.model) }, always},
	{".c", nil, func(t target) (string, error) { return csource.Write(t, t.model, stem(t.path)) }, never},
}

func never(*model.Model) bool       { return false }
func always(*model.Model) bool      { return true }
func withSkips(m *model.Model) bool { return !m.Network.IsStandard() }

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// ErrExtension is the error for a file name that picks no format.
var ErrExtension = errors.New("the extension picks the format")

func find(verb, path string) (format, error) {
	var known []string
	for _, f := range formats {
		if verb == "read" && f.read == nil {
			continue
		}
		if strings.EqualFold(filepath.Ext(path), f.extension) {
			return f, nil
		}
		known = append(known, f.extension)
	}
	last := len(known) - 1
	return format{}, fmt.Errorf("cannot %s %s as a network: %w, and must be %s or %s", verb, path, ErrExtension, strings.Join(known[:last], ", "), known[last])
}
