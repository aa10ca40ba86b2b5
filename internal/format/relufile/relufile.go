// Package relufile reads and writes .relu files, which docs/formats.md specifies.
package relufile

import (
	"crypto/sha256"

	"github.com/nlpodyssey/safetensors"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// formatNumber rises only with a change that an older reader would misread.
const formatNumber = 1

// The keys of the safetensors metadata.
const (
	formatKey = "sobolev.format"
	modelKey  = "sobolev.model"
)

// The tensors.
const (
	layerSizeTensor   = "layer_size"
	rowStartTensor    = "row_start"
	columnTensor      = "column"
	weightTensor      = "weight"
	biasTensor        = "bias"
	rangeTensor       = "range"
	certificateTensor = "certificate"
	checksumTensor    = "sha256"
)

const (
	maxCertificateBytes = 1 << 30
	maxNeurons          = relu.MaxWeights + model.MaxInputs
)

// layout gives each tensor's type, and the most elements that it may hold.
var layout = map[string]struct {
	dtype safetensors.DType
	most  uint64
}{
	layerSizeTensor:   {safetensors.I64, maxNeurons},
	rowStartTensor:    {safetensors.I64, maxNeurons},
	columnTensor:      {safetensors.I32, relu.MaxWeights},
	weightTensor:      {safetensors.F64, relu.MaxWeights},
	biasTensor:        {safetensors.F64, maxNeurons},
	rangeTensor:       {safetensors.F64, 2 * maxNeurons},
	certificateTensor: {safetensors.U8, maxCertificateBytes},
	checksumTensor:    {safetensors.U8, sha256.Size},
}

// description is the JSON under modelKey.
type description struct {
	model.Description
	Certificate *certificateInfo `json:"certificate,omitempty"`
}

// certificateInfo describes the certificate tensor.
type certificateInfo struct {
	Kind     string `json:"kind"`
	Version  int    `json:"version"`
	Encoding string `json:"encoding"`
	Size     int64  `json:"size"` // in bytes, once decoded
}

const zlibEncoding = "zlib"

func convert[To, From int | int64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}
