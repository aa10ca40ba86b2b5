// Package onnxread reads ONNX models as exporters write them. It runs the graph
// on affine forms, with its real shapes, and keeps the ReLUs that it meets.
package onnxread

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/model"
)

var errBroken = errors.New("it is not an ONNX model, or is cut short or damaged; copy or export it again")

// Read reads a file of the given size. External data is read from folder only.
func Read(ctx context.Context, r io.Reader, size int64, folder string) (*model.Model, error) {
	if size > exchange.MaxBytes {
		return nil, fmt.Errorf("its %d bytes are past the 2 GB limit of ONNX", size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	var file onnxpb.ModelProto
	if proto.Unmarshal(data, &file) != nil || file.GetGraph() == nil || len(file.GetOpsetImport()) == 0 {
		return nil, errBroken
	}
	g, err := newGraph(&file, size, folder)
	if err != nil {
		return nil, err
	}
	t, err := g.network(ctx)
	if err != nil {
		return nil, err
	}
	m := exchange.Model(t.net, t.rounded, properties(file.GetMetadataProps())[exchange.Key])
	m.Notes = append(m.Notes, t.notes...)
	return m, m.Validate()
}
