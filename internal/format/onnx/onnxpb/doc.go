// Package onnxpb holds the message types of ONNX, made by generate.sh.
// NOTICE gives their origin and licence.
package onnxpb
