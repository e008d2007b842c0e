// Package migrations holds the scripts that make and upgrade the database's schema.
package migrations

import "embed"

// Scripts are run in the order of their numbers.
//
//go:embed *.sql
var Scripts embed.FS
