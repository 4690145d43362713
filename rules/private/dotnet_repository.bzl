"""A .NET runtime on this machine, with the SDK's C# compiler, as declared inputs."""

load(":host.bzl", "declared", "glob_text", "link", "newest", "on_path", "watched", "write_build")

visibility("//rules/...")

_FRAMEWORK = "shared/Microsoft.NETCore.App"

def _default_root(ctx):
    dotnet = on_path(ctx, ["dotnet"])
    return declared(ctx, "${DOTNET_ROOT}") or dotnet and dotnet.realpath.dirname

def _link_runtime(ctx, root, version, into):
    """Links a runtime, the newest unless version says, and reports whether there is one."""
    version = version or newest(watched(ctx, root.get_child(_FRAMEWORK)))
    if not version or not watched(ctx, root.get_child(_FRAMEWORK, version)).exists:
        return False
    link(ctx, root, ["dotnet", "host", _FRAMEWORK + "/" + version], into)
    return True

def _dotnet_repository_impl(ctx):
    root = declared(ctx, ctx.attr.root) if ctx.attr.root else _default_root(ctx)
    if ctx.attr.sdk:
        sdk = declared(ctx, ctx.attr.sdk)
    else:
        sdk = root if root and watched(ctx, root.get_child("sdk")).exists else _default_root(ctx)
    sdk_version = sdk and newest(watched(ctx, sdk.get_child("sdk")))
    if not (root and sdk_version and _link_runtime(ctx, root, ctx.attr.version, "runtime/") and _link_runtime(ctx, sdk, None, "sdk/")):
        write_build(ctx, "dotnet_compiler")
        return
    link(ctx, sdk, ["sdk/%s/Roslyn/bincore" % sdk_version], "sdk/")
    write_build(ctx, "dotnet_compiler", "runtime = %s, sdk = %s" % (
        glob_text(["runtime/**"]),
        glob_text(["sdk/dotnet", "sdk/host/**", "sdk/shared/**", "sdk/sdk/*/Roslyn/bincore/*"]),
    ))

DOTNET_ATTRS = {
    "root": attr.string(doc = "The directory that holds dotnet and shared/. The default is DOTNET_ROOT, or that of the dotnet on PATH."),
    "sdk": attr.string(doc = "The same for the SDK that compiles C#, if root has none."),
    "version": attr.string(doc = "Which of root's runtimes to test. The default is the newest."),
}

dotnet_repository = repository_rule(implementation = _dotnet_repository_impl, attrs = DOTNET_ATTRS)
