"""The gate and the command as targets for `bazel run`."""

load(":shell.bzl", "quote")
load(":spec.bzl", "COMMAND")
load(":workspace.bzl", "WORKSPACE", "WorkspaceInfo")

visibility([
    "//",
    "//rules/...",
])

def _merge_gate_impl(ctx):
    words = ["./" + ctx.executable._command.short_path, "gate"]
    words += ["--default-target=" + target for target in ctx.attr.targets]
    words += ["--default-policy=" + dir for dir in ctx.attr._workspace[WorkspaceInfo].policy_dirs]
    launcher = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(launcher, "#!/bin/sh\nexec %s \"$@\"\n" % " ".join([quote(word) for word in words]), is_executable = True)
    return [DefaultInfo(executable = launcher, runfiles = ctx.runfiles([ctx.executable._command]))]

merge_gate = rule(
    implementation = _merge_gate_impl,
    doc = "`bazel run` it to run the tests and get one verdict. It takes the arguments of `stressgate gate`.",
    attrs = COMMAND | WORKSPACE | {
        "targets": attr.string_list(default = ["//..."], allow_empty = False, doc = "What to test, unless the command line says."),
    },
    executable = True,
)

def _command_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = ctx.executable._command, is_executable = True)
    return [DefaultInfo(executable = executable)]

command = rule(
    implementation = _command_impl,
    doc = "The gate's own build of the command. Running its go_binary would build it, and Go's standard library, again.",
    attrs = COMMAND,
    executable = True,
)
