"""Go as a compiler under test."""

load(":compiler.bzl", "TOOLS", "compiler_providers", "root_of", "tool_attrs", "toolchain")
load(":spec.bzl", "GO_TOOLCHAIN")

visibility("//rules/...")

def _go_compiler_impl(ctx):
    if ctx.attr.goroot:
        candidates = ctx.files.goroot
        files = [depset(candidates)]
    else:
        sdk = ctx.toolchains[GO_TOOLCHAIN].sdk
        candidates = sdk.tools.to_list()
        files = [depset([sdk.go]), sdk.headers, sdk.srcs, sdk.tools]
    places = [root_of(candidates, "pkg/tool/*/" + name) for name in ["compile", "link"]]
    if None in places:
        fail("goroot lacks compile or link in pkg/tool/OS_ARCH; list the files of a built GOROOT")
    run_files = [depset([place.anchor for place in places])]
    return compiler_providers(ctx, toolchain(ctx, kind = "go", root = places[0], run_files = run_files, build_files = files))

_go_compiler = rule(
    implementation = _go_compiler_impl,
    attrs = TOOLS | {"goroot": attr.label_list(allow_files = True, cfg = "exec")},
    toolchains = [GO_TOOLCHAIN],
)

def go_compiler(*, name, goroot = [], tools = {}, **kwargs):
    """Declares a Go to test.

    Args:
      name: The target's name.
      goroot: The files of a GOROOT, or a declared compiler's. The default is rules_go's SDK.
      tools: Labels for "compile" or "link", to use in place of that GOROOT's.
      **kwargs: `data`, and the attributes of every rule.
    """
    _go_compiler(name = name, goroot = goroot, **(tool_attrs(tools) | kwargs))
