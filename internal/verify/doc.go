// Package verify proves bounds on any ReLU network by branch and bound over its
// inputs: the ranges of its neurons, and a bracket on its distance from a target.
// docs/certify.md outlines the method.
package verify
