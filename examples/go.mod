// Each case is a program of its own. This file keeps them out of `go build ./...` at the root.
module stressgate/examples

go 1.27.0
