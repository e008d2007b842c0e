// Package schema validates an object as the API server would, without one.
//
// Every object is first checked against its shape: its fields and their types. A built-in kind takes its shape from
// the Go types of Kubernetes, and the kind_*.go files add a table of constraints for each type. A custom resource
// takes its shape from a CRD or a JSON schema. With a CRD, it also goes through the API server's own validators.
package schema
