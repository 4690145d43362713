"""The test of one configuration, and the macro that makes one for each."""

load(":cases.bzl", "CasesInfo", "SETTINGS", "cases_spec", "common_spec")
load(":compiler.bzl", "CompilerInfo", "EMULATORS", "emulators_for", "emulators_spec", "toolchain_spec")
load(":flag.bzl", "FlagInfo", "NO_POLICY", "no_policy_flag")
load(":policy.bzl", "TAG", "slice_policy")
load(":spec.bzl", "POLICY_TOOL", "runfiles_path", "test_providers")
load(":workspace.bzl", "WorkspaceInfo")

visibility("//rules/...")

CollectionInfo = provider("A recording.", fields = {"names": "The names of its contexts, or None if only the recording knows them."})

def _stressgate_test_impl(ctx):
    workspace = ctx.attr._workspace[WorkspaceInfo]
    toolchain = ctx.attr.compiler[CompilerInfo].toolchain
    config = ctx.attr.config
    no_policy = ctx.attr._no_policy[FlagInfo].value
    spec = common_spec(ctx, runfiles_path) | {
        "bazel": workspace.bazel,
        "checks": ctx.attr.checks,
        "configs": [config],
        "kind": ctx.attr.kind,
        "label": str(ctx.label),
        "no_policy": no_policy,
        "no_policy_flag": no_policy_flag(ctx),
    }
    files = list(workspace.definitions)
    tools = [toolchain.run_files]
    if ctx.attr.collection:
        offered = []
        names = ctx.attr.collection[CollectionInfo].names if CollectionInfo in ctx.attr.collection else None
        spec["collection"] = ctx.file.collection.short_path
        files.append(ctx.file.collection)
        if ctx.attr.base:
            base = ctx.attr.base[CompilerInfo].toolchain
            spec |= {"base": toolchain_spec(base, [], runfiles_path), "size_budget": ctx.attr.size_budget}
            tools.append(base.run_files)
    else:
        cases = ctx.attr.cases[CasesInfo]
        names, offered = cases.names, cases.offered[config]
        emulators = emulators_for(ctx, config)
        spec |= cases_spec(cases, runfiles_path) | emulators_spec(emulators, runfiles_path)
        files += cases.files + emulators + offered
    if not no_policy:
        files.append(slice_policy(ctx, labels = [ctx.label, ctx.label.same_package_label(ctx.attr.suite)], cases = names, config = config))
        spec["policy"] = files[-1].short_path
    return test_providers(
        ctx,
        tool = ctx.executable._worker,
        spec = spec | toolchain_spec(toolchain, offered, runfiles_path),
        inputs = tools + [depset(files)],
    )

_stressgate_test = rule(
    implementation = _stressgate_test_impl,
    attrs = SETTINGS | EMULATORS | NO_POLICY | POLICY_TOOL | {
        "base": attr.label(providers = [CompilerInfo]),
        "cases": attr.label(providers = [CasesInfo]),
        "checks": attr.string_list(),
        "collection": attr.label(allow_single_file = True),
        "config": attr.string(mandatory = True),
        "kind": attr.string(values = ["stress", "verify", "replay"]),
        "size_budget": attr.string(),
        "suite": attr.string(),
    },
    test = True,
)

def per_config(name, configs):
    """Returns a dict from each test's name, NAME_CONFIG, to its configuration."""
    if type(configs) != "list" or not configs:
        fail("%s: configs must be a list of configurations, such as [\"x86-tailcall\"]" % name)
    return {"%s_%s" % (name, config): config for config in configs}

def suite(*, name, tags, **kwargs):
    """Declares a test_suite. Any tag on it but "manual" would filter its tests."""
    native.test_suite(name = name, tags = [tag for tag in tags if tag == "manual"], **kwargs)

def matrix(*, name, configs, tags = [], visibility = None, **kwargs):
    """Declares a test NAME_CONFIG for each configuration, and the suite NAME.

    Args:
      name: The suite's name.
      configs: The configurations.
      tags: For the tests.
      visibility: For the tests and the suite.
      **kwargs: For the tests.
    """
    tests = per_config(name, configs)
    for test, config in tests.items():
        _stressgate_test(name = test, config = config, suite = name, tags = tags + [TAG], visibility = visibility, **kwargs)
    suite(name = name, tags = tags, tests = tests.keys(), visibility = visibility)
