"""A target's share of the policy, and the policy's own test."""

load(":labels.bzl", "covering", "spell")
load(":spec.bzl", "POLICY_TOOL", "exec_path", "run_action", "runfiles_path", "test_providers")
load(":workspace.bzl", "UNNAMED", "WORKSPACE", "WorkspaceInfo", "definitions_spec", "policy_spec")

visibility("//rules/...")

# The gate expects a report of stressgate's from every test with this tag.
TAG = "stressgate"

def slice_policy(ctx, *, labels, cases, config):
    """Declares the action that keeps the entries which could apply to one test.

    Args:
      ctx: The context of a rule with the POLICY_TOOL and WORKSPACE attributes.
      labels: The labels by which an entry may name the test.
      cases: Its cases' names, None if they are not known yet, or [] for an ordinary test.
      config: Its configuration.

    Returns:
      The file, which changes only when those entries do.
    """
    return _select(ctx, "slice", labels, {"cases": cases, "config": config}, ordinary = cases == [])

def slice_for_wrapper(ctx):
    """Is slice_policy for an ordinary test. The file also has the facts that the test runs under."""
    return _select(ctx, "wrap", [ctx.label], {}, ordinary = True)

def _part(workspace, labels):
    """Returns the smallest file that has every entry which names one of the labels."""
    needed = {pattern: None for label in labels for pattern in covering(workspace.parts, spell(label.repo_name, label.package, label.name))}
    for pattern in needed:
        if len(covering(needed, pattern)) == len(needed):
            return workspace.parts[pattern]
    return workspace.stripped if needed else workspace.parts[UNNAMED]

def _select(ctx, action, labels, spec, *, ordinary):
    workspace = ctx.attr._workspace[WorkspaceInfo]
    stripped = _part(workspace, labels) if ordinary else workspace.stripped
    return run_action(
        ctx,
        tool = ctx.executable._policy_tool,
        action = action,
        spec = spec | definitions_spec(workspace.definitions, exec_path) | {
            "labels": [str(label) for label in labels],
            "stripped": stripped.path,
        },
        inputs = [depset([stripped] + workspace.definitions)],
        output = ctx.actions.declare_file(ctx.label.name + ".policy.json"),
        message = "Selecting the policy entries for %{label}",
    )

def _policy_test_impl(ctx):
    workspace = ctx.attr._workspace[WorkspaceInfo]
    return test_providers(
        ctx,
        tool = ctx.executable._policy_tool,
        spec = policy_spec(workspace.policy_files, workspace.definitions, workspace.settings, runfiles_path),
        inputs = [depset(workspace.policy_files.values() + workspace.definitions)],
        inherited_environment = ["STRESSGATE_AS_OF"],
    )

_policy_test = rule(implementation = _policy_test_impl, attrs = POLICY_TOOL | WORKSPACE, test = True)

def policy_test(*, name, size = "small", tags = [], **kwargs):
    """Checks the policy's form and dates. It reads the clock, so its result is never cached.

    Args:
      name: The test's name.
      size: As for every test.
      tags: As for every test.
      **kwargs: The other attributes of every test.
    """
    _policy_test(name = name, size = size, tags = tags + ["external", TAG], **kwargs)
