// Package exchange holds what the formats of other tools share: how a model's
// description travels with its weights, and how the weights become dense layers.
package exchange

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// Key names the description in a file's metadata.
const Key = "sobolev.model"

const roundedNote = "constants were folded into the weights, and some results rounded to float64; every figure is about the network as loaded"

// Describe returns m's description as JSON.
func Describe(m *model.Model) string {
	text, _ := json.Marshal(m.Description) // a valid model has only finite numbers
	return string(text)
}

// Model returns the model of a network that was read. description is what Describe
// gave, or is empty. No certificate comes with it, so what was proved is only claimed.
func Model(net *relu.Network, rounded bool, description string) *model.Model {
	m := &model.Model{Network: net, Description: model.Description{
		Status: model.NoClaim, Method: "import", Precision: model.Float64,
		Inputs: names("x", net.Inputs()), Outputs: names("f", net.Outputs()),
	}}
	if description != "" {
		if ours, err := restore(net, description); err == nil {
			m = ours
		} else {
			m.Note(fmt.Sprintf("the file's own description does not fit it and was left out: %v", err))
		}
	}
	if rounded {
		m.Note(roundedNote)
	}
	return m
}

func restore(net *relu.Network, description string) (*model.Model, error) {
	m := &model.Model{Network: net}
	if err := json.Unmarshal([]byte(description), &m.Description); err != nil {
		return nil, err
	}
	if m.Status == model.Proved {
		m.Status = model.Claimed
	}
	if m.Formula() == nil {
		m.Target = nil // its data was in the certificate
	}
	if m.Precision == model.Float32 && slices.ContainsFunc(slices.Concat(net.Weight, net.Bias), wide) {
		return nil, fmt.Errorf("the weights are not %s numbers", m.Precision)
	}
	return m, m.Validate()
}

func wide(v float64) bool { return float64(float32(v)) != v }

func names(stem string, count int) []string {
	if count == 1 {
		return []string{stem}
	}
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprint(stem, i+1)
	}
	return all
}
