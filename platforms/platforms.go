// Package platforms embeds the built-in platforms, modes, configurations and probes.
package platforms

import "embed"

// Files holds the definitions, and the probe programs under probes/.
//
//go:embed definitions.bzl *.yaml probes
var Files embed.FS

// GoFlags is the copy of Go's flags that Starlark reads. A test keeps it the same as the recipes.
//
//go:embed go_flags.bzl
var GoFlags string
