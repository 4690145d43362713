"""How rules talk to the Go tools: through a JSON file that describes the work."""

visibility("//rules/...")

# The Go that builds the tools.
GO_TOOLCHAIN = Label("@io_bazel_rules_go//go:toolchain")

def _tool(label):
    # Only ever "exec": a tool in the target configuration would cost a second standard library.
    return attr.label(default = Label(label), cfg = "exec", executable = True)

WORKER = {"_worker": _tool("//tools/internal/bazel/worker")}
POLICY_TOOL = {"_policy_tool": _tool("//tools/internal/bazel/policytool")}
MATRIX_TOOL = {"_matrix_tool": _tool("//tools/internal/bazel/matrix")}
COMMAND = {"_command": _tool("//tools/stressgate")}

def exec_path(file):
    """Returns where an action finds a file."""
    return file.path

def runfiles_path(file):
    """Returns where a test finds a file."""
    return file.short_path

def run_action(ctx, *, tool, action, spec, inputs, output, message, more_outputs = [], **kwargs):
    """Runs one of a tool's actions.

    Args:
      ctx: The rule context.
      tool: The executable.
      action: The action's name.
      spec: A dict for the tool.
      inputs: A list of depsets of the files that it reads.
      output: The file or directory that it writes.
      message: What Bazel shows while it runs.
      more_outputs: Other files that it writes, which the spec names.
      **kwargs: For ctx.actions.run.

    Returns:
      The output.
    """
    spec_file = ctx.actions.declare_file(output.basename + ".spec.json", sibling = output)
    ctx.actions.write(spec_file, json.encode(spec))
    ctx.actions.run(
        executable = tool,
        arguments = [action, spec_file.path, output.path],
        inputs = depset([spec_file], transitive = inputs),
        outputs = [output] + more_outputs,
        mnemonic = "Stressgate" + action.capitalize(),
        progress_message = message,
        toolchain = None,
        **kwargs
    )
    return output

def test_providers(ctx, *, tool, spec, inputs, inherited_environment = [], runfiles = []):
    """Makes a tool the rule's test executable.

    Args:
      ctx: The rule context.
      tool: The executable.
      spec: A dict for the tool.
      inputs: A list of depsets of the files that it reads.
      inherited_environment: Variables that the test takes from Bazel's environment.
      runfiles: A list of other targets' runfiles.

    Returns:
      The rule's providers.
    """
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = tool, is_executable = True)
    spec_file = ctx.actions.declare_file(ctx.label.name + ".spec.json")
    ctx.actions.write(spec_file, json.encode(spec))
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles([spec_file], transitive_files = depset(transitive = inputs)).merge_all(runfiles)),
        RunEnvironmentInfo(environment = {"STRESSGATE_SPEC": spec_file.short_path}, inherited_environment = inherited_environment),
    ]
