"""Reads, from a test that already exists, how it is run and how it was compiled."""

load(":wrapper.bzl", "WRAPPED", "environment", "expand", "go_package")

visibility("//rules/...")

OriginalInfo = provider(
    "What an aspect found in a target.",
    fields = {
        "actions": "A depset of the compilations by rules_go in it and under it.",
        "test": "How to run it, or None if it is no test.",
    },
)

_SECONDS = {"eternal": 3600, "long": 900, "moderate": 300, "short": 60}

# Bazel takes these from a test's own tags, which no rule can add to.
_READ_AT_LOADING = ["exclusive", "exclusive-if-local", "external"]

def _after(argv, flag):
    return argv[argv.index(flag) + 1] if flag in argv[:-1] else ""

def _compilation(target, action):
    argv = action.argv
    return struct(flags = _after(argv, "-gcflags"), library = action.mnemonic == "GoStdlib", package = str(target.label), sdk = _after(argv, "-sdk"))

def _test(target, ctx):
    attrs = ctx.rule.attr
    if not ctx.rule.kind.endswith("_test"):
        return None
    if WRAPPED in attrs.tags:  # The policy is applied once, and under the configuration.
        return attrs.original[OriginalInfo].test
    return struct(
        args = [word for arg in attrs.args for word in ctx.tokenize(expand(ctx, attrs, arg))],
        environment = environment(ctx, target, attrs),
        executable = target[DefaultInfo].files_to_run.executable,
        go_package = go_package(target),
        kind = ctx.rule.kind,
        requirements = {tag: "" for tag in attrs.tags if tag.startswith(("block-", "cpu:", "no-", "requires-", "resources:")) or tag == "local"} | ({"local": ""} if attrs.local else {}),
        runfiles = target[DefaultInfo].default_runfiles,
        seconds = _SECONDS[attrs.timeout] * max(attrs.shard_count, 1),
        shards = attrs.shard_count,
        tags = [tag for tag in attrs.tags if tag in _READ_AT_LOADING],
    )

def _test_aspect_impl(target, ctx):
    return [OriginalInfo(actions = depset(), test = _test(target, ctx))]

test_aspect = aspect(implementation = _test_aspect_impl, attr_aspects = ["original"])

# The last three lead to the standard library.
_GO_EDGES = ["deps", "embed", "original", "_go_context_data", "_stdlib", "stdlib"]

def _go_aspect_impl(target, ctx):
    below = []
    for name in _GO_EDGES:
        value = getattr(ctx.rule.attr, name, None)
        below += [dep[OriginalInfo].actions for dep in (value if type(value) == "list" else [value]) if type(dep) == "Target" and OriginalInfo in dep]
    own = [_compilation(target, action) for action in target.actions if action.mnemonic in ["GoCompilePkg", "GoCompilePkgExternal", "GoStdlib"]]
    return [OriginalInfo(actions = depset(own, transitive = below), test = _test(target, ctx))]

go_aspect = aspect(implementation = _go_aspect_impl, attr_aspects = _GO_EDGES)
