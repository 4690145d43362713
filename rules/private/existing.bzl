"""stress_matrix: tests that already exist, under configurations."""

load(":cases.bzl", "SETTINGS")
load(":compiler.bzl", "CompilerInfo", "DEFAULT_SEED", "EMULATORS", "build_library", "compiler_label", "emulators_for", "emulators_spec", "shared_libraries", "toolchain_spec")
load(":existing_aspect.bzl", "OriginalInfo", "go_aspect", "test_aspect")
load(":existing_transitions.bzl", "build_for", "cc_transition", "go_transition")
load(":flag.bzl", "FlagInfo", "NO_POLICY", "no_policy_flag")
load(":matrix.bzl", "per_config", "suite")
load(":policy.bzl", "TAG", "slice_policy")
load(":spec.bzl", "MATRIX_TOOL", "POLICY_TOOL", "exec_path", "runfiles_path", "test_providers")
load(":workspace.bzl", "WorkspaceInfo", "definitions_spec")

visibility("//rules/...")

# tools/internal/bazel/query has the same tag.
_MATRIX = "stressgate-matrix"

# The compiler that each route builds with.
_BUILDS_WITH = {"cc_test": "llvm", "go_test": "go"}

def _checked_test(ctx, original, kind):
    route, name = ctx.attr.route, original.label
    test = original[OriginalInfo].test
    if not test:
        fail("%s is not a test; list the tests themselves, and not a test_suite" % name)
    right = test.kind if _BUILDS_WITH.get(test.kind) == kind else "harness"
    if route != right and (route != "harness" or ctx.attr.guessed):
        other = "; to have it built under stress, give it a compiler that is %s" % _BUILDS_WITH[test.kind] if _BUILDS_WITH.get(test.kind, kind) != kind else ""
        fail("%s is a %s and the compiler is %s, so give stress_matrix route = \"%s\"%s" % (name, test.kind, kind, right, other))
    if ctx.attr.crashes_only and route != "harness":
        fail("crashes_only is for lit suites, and %s is a %s; remove it" % (name, test.kind))
    for tag in test.tags:
        if tag not in ctx.attr.tags:
            fail("%s is tagged %r, which cannot be copied from it; add that to the tags of stress_matrix" % (name, tag))
    return test

def _actions(original, toolchain):
    """Lists one of each kind of compilation that went into a go_test."""
    return {
        (action.flags, action.library, action.sdk): {
            "flags": action.flags.split(" "),
            "foreign": bool(toolchain.tools) or not toolchain.root.anchor.path.startswith(action.sdk + "/"),
            "library": action.library,
            "package": action.package,
        }
        for action in original[OriginalInfo].actions.to_list()
    }.values()

def _libraries(ctx, definitions):
    """Returns what the witnesses need of the compiler's library."""
    compiler = ctx.attr.compiler[CompilerInfo]
    offered = shared_libraries(compiler, ctx.attr.config)
    if compiler.toolchain.kind != "go":
        return offered
    if not ctx.attr.library:
        return []
    spec = definitions_spec(definitions, exec_path) | {"location": str(ctx.label), "seed": ctx.attr.seed}
    return build_library(ctx, compiler.toolchain, config = ctx.attr.config, offered = offered, spec = spec, inputs = definitions)

def _stressed_test_impl(ctx):
    workspace = ctx.attr._workspace[WorkspaceInfo]
    toolchain = ctx.attr.compiler[CompilerInfo].toolchain
    original = ctx.attr.test[0] if type(ctx.attr.test) == "list" else ctx.attr.test
    test = _checked_test(ctx, original, toolchain.kind)
    offered, emulators = _libraries(ctx, workspace.definitions), emulators_for(ctx, ctx.attr.config)
    policy, others = [], [original.label] + [ctx.label.same_package_label(name) for name in ctx.attr.suites]
    if not ctx.attr._no_policy[FlagInfo].value:
        policy = [slice_policy(ctx, labels = [ctx.label] + others, cases = [], config = ctx.attr.config)]
    spec = toolchain_spec(toolchain, offered, runfiles_path) | emulators_spec(emulators, runfiles_path) | definitions_spec(workspace.definitions, runfiles_path) | {
        "actions": _actions(original, toolchain),
        "config": ctx.attr.config,
        "crashes_only": ctx.attr.crashes_only,
        "env": test.environment.environment,
        "labels": [str(label) for label in others],
        "policy": policy[0].short_path if policy else "",
        "route": ctx.attr.route,
        "seconds": test.seconds // max(min(ctx.attr.shard_count, test.shards), 1),
        "seed": ctx.attr.seed,
        "test": {
            "args": test.args,
            "bazel": workspace.bazel,
            "executable": test.executable.short_path,
            "go_package": test.go_package,
            "label": str(ctx.label),
            "no_policy_flag": no_policy_flag(ctx),
        },
        "undescribed": ctx.attr.undescribed,
    }
    tools = toolchain.build_files if ctx.attr.route == "harness" else toolchain.run_files
    return test_providers(
        ctx,
        tool = ctx.executable._matrix_tool,
        spec = spec,
        inputs = [tools, depset([test.executable] + emulators + offered + policy + workspace.definitions)],
        inherited_environment = test.environment.inherited_environment,
        runfiles = [test.runfiles],
    ) + [testing.ExecutionInfo(test.requirements)]

def _stressed_rule(cfg, aspect):
    return rule(
        implementation = _stressed_test_impl,
        attrs = {key: value for key, value in SETTINGS.items() if key != "cell_timeout"} | EMULATORS | MATRIX_TOOL | NO_POLICY | POLICY_TOOL | {
            "config": attr.string(mandatory = True),
            "crashes_only": attr.bool(),
            "flags": attr.string_list(),
            "guessed": attr.bool(),
            "library": attr.bool(),
            "platform": attr.string(),
            "route": attr.string(),
            "suites": attr.string_list(),
            "test": attr.label(mandatory = True, aspects = [aspect], cfg = cfg),
            "undescribed": attr.bool(),
        },
        test = True,
    )

_stressed_cc_test = _stressed_rule(cc_transition, test_aspect)
_stressed_go_test = _stressed_rule(go_transition, go_aspect)
_stressed_harness_test = _stressed_rule("target", test_aspect)

_ROUTES = {"cc_test": _stressed_cc_test, "go_test": _stressed_go_test, "harness": _stressed_harness_test}

def _guess_route(test, compiler):
    """A transition must be chosen before any target can be looked into, so the rule checks this."""
    here = native.package_relative_label(":all")
    declared = native.existing_rule(test.name) if test.same_package_label("all") == here else None
    if declared:
        return declared["kind"] if declared["kind"] in _BUILDS_WITH else "harness"
    return "go_test" if compiler == "go" else "harness"

def stress_matrix(*, name, tests, compiler = "go", configs = ["default"], route = None, builds = {}, seed = DEFAULT_SEED, timeout = "eternal", tags = [], visibility = None, **kwargs):
    """Runs tests that already exist under configurations.

    It makes a test NAME_TEST_CONFIG for each pair, a suite NAME_TEST for each test, and the suite NAME.

    Args:
      name: The suite's name.
      tests: The tests. Their names must differ.
      compiler: A declared compiler's name, or a compiler's label.
      configs: The configurations.
      route: "go_test" or "cc_test" for tests that the compiler builds, or "harness" for ones that call it.
        It is found for a test that is declared earlier in this package, and for a go_test under "go".
      builds: For each configuration that the workspace defines, a dict with its `platform` and Go's `flags`.
      seed: For the seeded modes.
      timeout: Bazel's limit. Each test has its original's, scaled by the configuration, within that.
      tags: For the tests.
      visibility: For the tests and the suites.
      **kwargs: `crashes_only`, and the attributes of every test.
    """
    if type(tests) != "list" or not tests:
        fail("%s: tests must be a list of tests, such as [\":parser_test\"]" % name)
    if route and route not in _ROUTES:
        fail("%s: unknown route %r; use one of %s" % (name, route, ", ".join(_ROUTES)))
    for config, build in builds.items():
        if config not in configs or [key for key in build if key not in ["flags", "platform"]]:
            fail("%s: builds[%r] must be for one of configs, with only \"platform\" and \"flags\"" % (name, config))
    by_suite = {}
    for test in [native.package_relative_label(test) for test in tests]:
        own = "%s_%s" % (name, test.name)
        if by_suite.setdefault(own, test) != test:
            fail("%s: %s and %s have the same name; give each its own stress_matrix" % (name, by_suite[own], test))
    for own, test in by_suite.items():
        chosen, targets = route or _guess_route(test, compiler), per_config(own, configs)
        for target, config in targets.items():
            build = build_for(config, seed) | builds.get(config, {})
            _ROUTES[chosen](
                name = target,
                compiler = compiler_label(compiler),
                config = config,
                flags = build.get("flags", []),
                guessed = not route,
                library = build.get("library", True),
                platform = str(native.package_relative_label(build["platform"])) if "platform" in build else "",
                route = chosen,
                seed = seed,
                suites = [name, own],
                tags = tags + [TAG, _MATRIX],
                test = test,
                timeout = timeout,
                undescribed = "library" not in build,
                visibility = visibility,
                **kwargs
            )
        suite(name = own, tags = tags, tests = targets.keys(), visibility = visibility)
    suite(name = name, tags = tags, tests = by_suite.keys(), visibility = visibility)
