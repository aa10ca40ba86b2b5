package relufile

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/sobolev/sobolev/internal/format/tensorfile"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/rawbytes"
	"github.com/sobolev/sobolev/relu"
)

// Read reads and validates a file of the given size. It allocates a tensor only
// once the file is known to hold it, and reads straight into the network's arrays.
func Read(r io.Reader, size int64) (*model.Model, error) {
	digest := sha256.New()
	hashed := io.TeeReader(r, digest)
	h, err := readHeader(hashed, size)
	if err != nil {
		return nil, err
	}
	var c contents
	for _, t := range h.Tensors[:len(h.Tensors)-1] {
		if err := c.read(hashed, t); err != nil {
			return nil, err
		}
	}
	stored := make([]byte, sha256.Size)
	if _, err := io.ReadFull(r, stored); err != nil {
		return nil, err
	}
	if !bytes.Equal(stored, digest.Sum(nil)) {
		return nil, errors.New("the file was edited or damaged: its checksum does not match; " + tensorfile.Restore)
	}
	m, err := c.model(h.Metadata[modelKey])
	if err != nil {
		return nil, fmt.Errorf("the file is not a valid model: %w", err)
	}
	return m, nil
}

// contents holds the tensors as they are stored.
type contents struct {
	layerSize, rowStart []int64
	column              []int32
	weight, bias        []float64
	ranges              []relu.Range
	certificate         []byte
}

func (c *contents) read(r io.Reader, t tensorfile.Tensor) error {
	switch t.Name {
	case layerSizeTensor:
		return readInto(&c.layerSize, r, t)
	case rowStartTensor:
		return readInto(&c.rowStart, r, t)
	case columnTensor:
		return readInto(&c.column, r, t)
	case weightTensor:
		return readInto(&c.weight, r, t)
	case biasTensor:
		return readInto(&c.bias, r, t)
	case rangeTensor:
		return readInto(&c.ranges, r, t)
	case certificateTensor:
		return readInto(&c.certificate, r, t)
	}
	_, err := io.CopyN(io.Discard, r, int64(t.Bytes()))
	return err
}

func readInto[T rawbytes.Element](values *[]T, r io.Reader, t tensorfile.Tensor) error {
	var one T
	size := uint64(unsafe.Sizeof(one))
	if t.Bytes()%size != 0 {
		return tensorfile.Damaged("the tensor %s ends within a row", t.Name)
	}
	*values = make([]T, t.Bytes()/size)
	_, err := io.ReadFull(r, rawbytes.Of(*values))
	return err
}

func (c *contents) model(text string) (*model.Model, error) {
	var d description
	if err := json.Unmarshal([]byte(text), &d); err != nil {
		return nil, fmt.Errorf("its description does not parse: %w", err)
	}
	m := &model.Model{
		Description: d.Description,
		Network: &relu.Network{
			LayerSize: convert[int](c.layerSize), RowStart: convert[int](c.rowStart),
			Column: c.column, Weight: c.weight, Bias: c.bias,
		},
		Ranges: c.ranges,
	}
	if info := d.Certificate; info != nil {
		data, err := info.unpack(c.certificate)
		if err != nil {
			return nil, fmt.Errorf("its certificate cannot be read: %w", err)
		}
		m.Certificate = &model.Certificate{Kind: info.Kind, Version: info.Version, Data: data}
	}
	return m, m.Validate()
}

func (info *certificateInfo) unpack(packed []byte) ([]byte, error) {
	const bestRatio = 1032 // deflate shrinks nothing by more
	if info.Encoding != zlibEncoding {
		return nil, fmt.Errorf("the encoding %q is unknown; upgrade sobolev", info.Encoding)
	}
	if info.Size < 0 || info.Size > min(maxCertificateBytes, bestRatio*int64(len(packed))) {
		return nil, fmt.Errorf("it declares %d bytes, and stores %d", info.Size, len(packed))
	}
	z, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size)
	if _, err := io.ReadFull(z, data); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(z, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("it does not end after the %d bytes that it declares", info.Size)
	}
	return data, nil
}
