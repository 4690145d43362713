"""The test that runs an ordinary test and applies the policy to it."""

load("@io_bazel_rules_go//go:def.bzl", "GoArchive")
load(":flag.bzl", "FlagInfo", "NO_POLICY", "no_policy_flag")
load(":policy.bzl", "slice_for_wrapper")
load(":shell.bzl", "quote")
load(":spec.bzl", "POLICY_TOOL")
load(":workspace.bzl", "WORKSPACE", "WorkspaceInfo")

visibility("//rules/...")

# The original stays in its package's directory, so that it finds what is beside it.
SUFFIX = ".unwrapped"

# The wrapper's tag, as in tools/internal/bazel/testenv.
WRAPPED = "stressgate-wrapped"

_LAUNCHER = """\
#!/bin/sh
root=${{RUNFILES_DIR:-${{TEST_SRCDIR:-$0.runfiles}}}}/{workspace}
exec "$root"/{wrapper} "$root" {spec} "$@"
"""

def expand(ctx, attrs, text):
    """Expands a test's argument or variable. There, $(location) is a path among the runfiles."""
    targets = {target.label: target for name in ["data", "deps", "srcs"] for target in getattr(attrs, name, [])}
    return ctx.expand_make_variables("args or env", ctx.expand_location(text.replace("$(location", "$(rootpath"), targets.values()), {})

def environment(ctx, test, attrs):
    """Returns a test's RunEnvironmentInfo, given its attributes. Native rules keep theirs to themselves."""
    if RunEnvironmentInfo in test:
        return test[RunEnvironmentInfo]
    return RunEnvironmentInfo(
        environment = {key: expand(ctx, attrs, value) for key, value in getattr(attrs, "env", {}).items()},
        inherited_environment = getattr(attrs, "env_inherit", []),
    )

def go_package(test):
    """Returns the import path of a go_test's package, or "" for another test."""
    archives = [archive for archive in (test[GoArchive].direct if GoArchive in test else []) if archive.data.label == test.label]
    return archives[0].data.importpath.removesuffix("_test").removesuffix(SUFFIX) if archives else ""

def _wrapper_impl(ctx):
    original = ctx.attr.original
    executable = original[DefaultInfo].files_to_run.executable
    no_policy = ctx.attr._no_policy[FlagInfo].value
    policy = [] if no_policy else [slice_for_wrapper(ctx)]
    spec = ctx.actions.declare_file(ctx.label.name + ".spec.json")
    ctx.actions.write(spec, json.encode({
        "args": ctx.attr.args,
        "bazel": ctx.attr._workspace[WorkspaceInfo].bazel,
        "executable": executable.short_path,
        "go_package": go_package(original),
        "label": str(ctx.label),
        "no_policy_flag": no_policy_flag(ctx),
        "policy": policy[0].short_path if policy else "",
    }))
    launcher = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(
        launcher,
        _LAUNCHER.format(workspace = quote(ctx.workspace_name), wrapper = quote(ctx.executable._wrapper.short_path), spec = quote(spec.short_path)),
        is_executable = True,
    )
    runfiles = ctx.runfiles([executable, ctx.executable._wrapper, spec] + policy).merge(original[DefaultInfo].default_runfiles)
    return [
        DefaultInfo(executable = launcher, runfiles = runfiles),
        environment(ctx, original, ctx.attr),
        coverage_common.instrumented_files_info(ctx, dependency_attributes = ["original"]),
    ] + ([original[testing.ExecutionInfo]] if testing.ExecutionInfo in original else [])

def _wrapper_rule():
    return rule(
        implementation = _wrapper_impl,
        attrs = NO_POLICY | POLICY_TOOL | WORKSPACE | {
            "data": attr.label_list(allow_files = True),
            "deps": attr.label_list(allow_files = True),
            "env": attr.string_dict(),
            "env_inherit": attr.string_list(),
            "original": attr.label(mandatory = True, executable = True, cfg = "target"),
            "srcs": attr.label_list(allow_files = True),
            "_collect_cc_coverage": attr.label(default = Label("@bazel_tools//tools/test:collect_cc_coverage"), executable = True, cfg = "exec"),
            "_lcov_merger": attr.label(default = configuration_field(fragment = "coverage", name = "output_generator"), executable = True, cfg = "exec"),
            "_wrapper": attr.label(default = Label("//tools/internal/bazel/wrapper"), executable = True, cfg = "exec"),
        },
        test = True,
    )

# A wrapper keeps its original's kind, or --test_lang_filters and kind() would silently drop it.
cc_test = _wrapper_rule()
go_test = _wrapper_rule()
py_test = _wrapper_rule()
sh_test = _wrapper_rule()
other_test = _wrapper_rule()

WRAPPERS = {"cc_test": cc_test, "go_test": go_test, "py_test": py_test, "sh_test": sh_test}
