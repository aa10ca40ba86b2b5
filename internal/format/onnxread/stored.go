package onnxread

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
)

type dataType = onnxpb.TensorProto_DataType

var floatTypes = map[dataType]floats.Type{
	onnxpb.TensorProto_DOUBLE:   floats.Float64,
	onnxpb.TensorProto_FLOAT:    floats.Float32,
	onnxpb.TensorProto_FLOAT16:  floats.Float16,
	onnxpb.TensorProto_BFLOAT16: floats.BFloat16,
}

var integerTypes = map[dataType]floats.Type{
	onnxpb.TensorProto_INT64: {Size: 8, Value: func(b []byte) float64 { return float64(int64(binary.LittleEndian.Uint64(b))) }},
	onnxpb.TensorProto_INT32: {Size: 4, Value: func(b []byte) float64 { return float64(int32(binary.LittleEndian.Uint32(b))) }},
	onnxpb.TensorProto_BOOL:  {Size: 1, Value: func(b []byte) float64 { return float64(b[0]) }},
}

// store decodes the tensors of a file, each once.
type store struct {
	folder   string // of the model, where its external data must be
	decoded  map[*onnxpb.TensorProto]*tensor
	external map[string]int64 // the bytes read from each data file
}

func (s *store) tensor(p *onnxpb.TensorProto) (*tensor, error) {
	if t := s.decoded[p]; t != nil {
		return t, nil
	}
	t, err := s.decode(p)
	if err != nil {
		return nil, fmt.Errorf("the tensor %q: %w", p.GetName(), err)
	}
	s.decoded[p] = t
	return t, nil
}

func (s *store) decode(p *onnxpb.TensorProto) (*tensor, error) {
	count, err := elements(p.GetDims())
	if err != nil {
		return nil, err
	}
	kind := dataType(p.GetDataType())
	encoding, integer := integerTypes[kind]
	if !integer {
		encoding = floatTypes[kind]
	}
	if encoding.Size == 0 {
		return nil, fmt.Errorf("its type is %v; export the model with floating-point weights", kind)
	}
	t := &tensor{shape: convert[int](p.GetDims()), integer: integer}
	switch {
	case p.GetDataLocation() == onnxpb.TensorProto_EXTERNAL:
		data, err := s.readExternal(p.GetExternalData(), int64(count*encoding.Size))
		if err != nil {
			return nil, err
		}
		t.numbers = encoding.Decode(data)
	case len(p.GetRawData()) > 0:
		t.numbers = encoding.Decode(p.GetRawData())
	default:
		t.numbers = listed(p, encoding)
	}
	if len(t.numbers) != count {
		return nil, fmt.Errorf("its shape %v needs %d numbers, and it holds %d", t.shape, count, len(t.numbers))
	}
	if i := slices.IndexFunc(t.numbers, math.IsNaN); i >= 0 {
		return nil, fmt.Errorf("element %d is NaN; did training diverge?", i)
	}
	return t, nil
}

// listed returns the numbers of a tensor that does not hold them as raw bytes.
func listed(p *onnxpb.TensorProto, encoding floats.Type) []float64 {
	switch dataType(p.GetDataType()) {
	case onnxpb.TensorProto_DOUBLE:
		return p.GetDoubleData()
	case onnxpb.TensorProto_FLOAT:
		return convert[float64](p.GetFloatData())
	case onnxpb.TensorProto_INT64:
		return convert[float64](p.GetInt64Data())
	}
	// Each int32 holds the bits of one number of a narrower type.
	numbers := make([]float64, len(p.GetInt32Data()))
	for i, bits := range p.GetInt32Data() {
		numbers[i] = encoding.Value(binary.LittleEndian.AppendUint32(nil, uint32(bits)))
	}
	return numbers
}

func convert[To int | float64, From int | int64 | float32](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}

func (s *store) readExternal(entries []*onnxpb.StringStringEntryProto, length int64) ([]byte, error) {
	where := properties(entries)
	name := filepath.Clean(where["location"])
	if !filepath.IsLocal(where["location"]) {
		return nil, fmt.Errorf("its data path %q is outside the model's folder; save the data beside the model", where["location"])
	}
	offset := int64(0)
	if text, given := where["offset"]; given {
		parsed, err := strconv.ParseUint(text, 10, 62)
		if err != nil {
			return nil, fmt.Errorf("its data has the offset %q", text)
		}
		offset = int64(parsed)
	}
	if text, given := where["length"]; given && text != strconv.FormatInt(length, 10) {
		return nil, fmt.Errorf("its shape needs %d bytes, and its data has the length %q", length, text)
	}
	data, err := s.readPart(name, offset, length)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("its data file %q is missing; copy it into the model's folder, or export with external_data=False", name)
	}
	if err != nil {
		return nil, fmt.Errorf("its data file %q: %w", name, err)
	}
	return data, nil
}

// readPart reads from a file in the model's folder. A link cannot lead out of it.
func (s *store) readPart(name string, offset, length int64) ([]byte, error) {
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; it must be a file in the model's folder", err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case offset+length > info.Size():
		return nil, fmt.Errorf("it is cut short: it has %d bytes and needs at least %d; copy it again", info.Size(), offset+length)
	}
	if s.external[name] += length; s.external[name] > mostRereads*info.Size() {
		return nil, errors.New("many tensors claim the same bytes of it")
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, length)
	_, err = file.ReadAt(data, offset)
	return data, err
}

// mostRereads lets tied weights share their bytes, and keeps memory in proportion to the files.
const mostRereads = 8

func properties(entries []*onnxpb.StringStringEntryProto) map[string]string {
	values := make(map[string]string, len(entries))
	for _, entry := range entries {
		values[entry.GetKey()] = entry.GetValue()
	}
	return values
}
