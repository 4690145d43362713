#!/bin/sh
# The runtime looks for assemblies beside the real file, and runfiles are links.
cp app/*.dll app/*.json "$TEST_TMPDIR"
PATH="$PATH:{cache}/dotnet-8.0.0/lib/dotnet"
exec "$@" dotnet "$TEST_TMPDIR/Tests.dll"
