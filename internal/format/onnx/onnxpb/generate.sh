#!/bin/sh
# Usage: generate.sh path/to/onnx.proto
# Needs protoc. onnx.proto is in conda-forge's onnx and in Debian's libonnx-dev.
set -eu
schema=$(realpath "$1")
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Under its own name the schema would clash, in protobuf's global registry,
# with any other copy in a program that imports this module.
sed 's/^package onnx;/package sobolev.onnx;/' "$schema" >"$work/sobolev_onnx.proto"
go build -o "$work/protoc-gen-go" google.golang.org/protobuf/cmd/protoc-gen-go

# Going through a descriptor leaves out the schema's long comments.
protoc --proto_path="$work" --descriptor_set_out="$work/schema" sobolev_onnx.proto
protoc --descriptor_set_in="$work/schema" --plugin="$work/protoc-gen-go" --go_out="$work" \
	--go_opt="paths=source_relative,Msobolev_onnx.proto=$(go list)" sobolev_onnx.proto
mv "$work/sobolev_onnx.pb.go" onnx.pb.go
