package relufile

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/sobolev/sobolev/internal/format/tensorfile"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/rawbytes"
)

// Write writes m. The same model gives the same bytes.
func Write(w io.Writer, m *model.Model) error {
	tensors := networkTensors(m)
	described := description{Description: m.Description}
	if c := m.Certificate; c != nil {
		packed, err := pack(c.Data)
		if err != nil {
			return err
		}
		tensors[certificateTensor] = tensor{safetensors.U8, packed, 1}
		described.Certificate = &certificateInfo{c.Kind, c.Version, zlibEncoding, int64(len(c.Data))}
	}
	text, err := json.Marshal(described)
	if err != nil {
		return err
	}
	// The header holds this text as a string, whose escapes can double its length.
	if len(text) > tensorfile.MaxHeaderBytes/2-4096 {
		return fmt.Errorf("the names, formulas and bounds take %d bytes, past the limit of %d MB", len(text), tensorfile.MaxHeaderBytes/2_000_000)
	}
	return writeSealed(w, tensors, map[string]string{formatKey: strconv.Itoa(formatNumber), modelKey: string(text)})
}

// writeSealed adds the checksum. The library sorts tensors by falling
// alignment and then by name, which puts it last.
func writeSealed(w io.Writer, tensors map[string]safetensors.View, metadata map[string]string) error {
	digest := sha256.New()
	tensors[checksumTensor] = checksum{tensor{safetensors.U8, make([]byte, sha256.Size), 1}, digest}
	return safetensors.SerializeToWriter(tensors, metadata, io.MultiWriter(w, digest))
}

func networkTensors(m *model.Model) map[string]safetensors.View {
	tensors := map[string]safetensors.View{}
	add := func(name string, data []byte, width uint64) { tensors[name] = tensor{layout[name].dtype, data, width} }
	add(layerSizeTensor, rawbytes.Of(convert[int64](m.Network.LayerSize)), 1)
	add(rowStartTensor, rawbytes.Of(convert[int64](m.Network.RowStart)), 1)
	add(columnTensor, rawbytes.Of(m.Network.Column), 1)
	add(weightTensor, rawbytes.Of(m.Network.Weight), 1)
	add(biasTensor, rawbytes.Of(m.Network.Bias), 1)
	if m.Ranges != nil {
		add(rangeTensor, rawbytes.Of(m.Ranges), 2)
	}
	return tensors
}

func pack(certificate []byte) ([]byte, error) {
	if len(certificate) > maxCertificateBytes {
		return nil, fmt.Errorf("the certificate takes %d bytes, past the limit of 1 GiB", len(certificate))
	}
	var packed bytes.Buffer
	z := zlib.NewWriter(&packed)
	_, err := z.Write(certificate)
	err = errors.Join(err, z.Close())
	return packed.Bytes(), err
}

// tensor is a vector, or a matrix if its width is more than 1.
type tensor struct {
	dtype safetensors.DType
	data  []byte
	width uint64
}

func (t tensor) DType() safetensors.DType { return t.dtype }
func (t tensor) Data() []byte             { return t.data }
func (t tensor) DataLen() uint64          { return uint64(len(t.data)) }

func (t tensor) Shape() []uint64 {
	elements := t.DataLen() / t.dtype.Size()
	if t.width == 1 {
		return []uint64{elements}
	}
	return []uint64{elements / t.width, t.width}
}

// checksum is a tensor that holds the digest of all that was written before it.
type checksum struct {
	tensor
	digest hash.Hash
}

func (c checksum) Data() []byte { return c.digest.Sum(nil) }
