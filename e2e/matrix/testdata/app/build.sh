#!/bin/sh
# build.sh CACHE SOURCES OUTPUT compiles the three assemblies for .NET 8.
set -e
sdk=$1/dotnet-sdk/lib/dotnet
framework=$1/dotnet-8.0.0/lib/dotnet/shared/Microsoft.NETCore.App/8.0.0
csc() {
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 "$sdk/dotnet" "$sdk"/sdk/*/Roslyn/bincore/csc.dll -nologo -noconfig -nostdlib -optimize+ -deterministic \
    "-r:$framework/System.Private.CoreLib.dll" "-r:$framework/System.Runtime.dll" "-r:$framework/System.Console.dll" "$@"
}
csc -target:library "-out:$3/Frames.dll" "$2/Frames.cs"
csc -target:library "-out:$3/Checks.dll" "$2/Checks.cs"
csc "-r:$3/Frames.dll" "-r:$3/Checks.dll" "-out:$3/Tests.dll" "$2/Tests.cs"
echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}, "configProperties": {"System.Globalization.Invariant": true}}}' >"$3/Tests.runtimeconfig.json"
