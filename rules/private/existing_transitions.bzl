"""The transitions that build a go_test or a cc_test under a configuration."""

load("//platforms:go_flags.bzl", "GO_MODES", "GO_VERIFIERS")
load("//rules/private/anywhere:toolchain.bzl", "ANYWHERE")
load(":platforms.bzl", "CONFIGURATIONS", "PLATFORMS")

visibility("//rules/...")

def build_for(config, seed):
    """Says how to build for a built-in or composed configuration.

    The test expands the configuration again, and is inert if it was built in any other way.

    Args:
      config: The configuration's name.
      seed: The seed.

    Returns:
      A dict with `platform`, Go's `flags`, and whether Go's witnesses need a `library`. The last
      two are missing if the configuration has a part that the workspace defines.
    """
    parts = config.split("+")
    named = CONFIGURATIONS.get(parts[0]) or ({"platform": parts[0]} if parts[0] in PLATFORMS else {"modes": parts[:1], "platform": "host"})
    builtin = {mode: None for known in CONFIGURATIONS.values() for mode in known.get("modes", [])}
    modes = {mode: None for mode in named.get("modes", []) + parts[1:]}
    build = {"platform": Label("//platforms:" + named["platform"])} if named["platform"] != "host" else {}
    if not all([mode in builtin for mode in modes]):
        return build
    flags = []
    recipes = [GO_MODES[mode] for mode in modes if mode in GO_MODES]
    for recipe in recipes:
        flags = recipe.flags + flags if recipe.library else flags + recipe.flags

    # With a mode that Go lacks the test will not run, so it needs no standard library of its own.
    flags = flags + GO_VERIFIERS if modes and len(recipes) == len(modes) else []
    return build | {"flags": [flag.replace("{seed}", str(seed)) for flag in flags], "library": any([recipe.witness_links for recipe in recipes])}

_PLATFORMS = "//command_line_option:platforms"
_TOOLCHAINS = "//command_line_option:extra_toolchains"
_GO_FLAGS = "@io_bazel_rules_go//go/config:gc_goopts"

def _platforms(settings, attr):
    return [attr.platform] if attr.platform else settings[_PLATFORMS]

def _go_impl(settings, attr):
    return {
        _GO_FLAGS: settings[_GO_FLAGS] + attr.flags,
        _PLATFORMS: _platforms(settings, attr),
        _TOOLCHAINS: settings[_TOOLCHAINS] + (ANYWHERE if attr.platform else []),
    }

go_transition = transition(implementation = _go_impl, inputs = [_GO_FLAGS, _PLATFORMS, _TOOLCHAINS], outputs = [_GO_FLAGS, _PLATFORMS, _TOOLCHAINS])

_COMPILER = "//rules/cc:compiler"
_COPT = "//command_line_option:copt"
_TOOLCHAIN = str(Label("//rules/cc:toolchain"))

# --copt carries the configuration because, unlike a flag of our own, it does not reach the build's
# tools. //rules/cc:selected looks for the first of these.
_MARK = "-DSTRESSGATE"

def stress_in(copts):
    """Returns the configuration and the seed that cc_transition put in --copt."""
    values = {copt.partition("=")[0]: copt.partition("=")[2] for copt in copts}
    return values.get(_MARK + "_CONFIG", "default"), int(values.get(_MARK + "_SEED", "1"))

def _cc_impl(settings, attr):
    return {
        _COMPILER: attr.compiler,
        _COPT: settings[_COPT] + [_MARK, "%s_CONFIG=%s" % (_MARK, attr.config), "%s_SEED=%d" % (_MARK, attr.seed)],
        _PLATFORMS: _platforms(settings, attr),
        _TOOLCHAINS: settings[_TOOLCHAINS] + [_TOOLCHAIN],
    }

cc_transition = transition(implementation = _cc_impl, inputs = [_COPT, _PLATFORMS, _TOOLCHAINS], outputs = [_COMPILER, _COPT, _PLATFORMS, _TOOLCHAINS])

def _undo_cc_impl(settings, _attr):
    return {_COMPILER: Label("//rules/cc:no_compiler"), _TOOLCHAINS: [toolchain for toolchain in settings[_TOOLCHAINS] if toolchain != _TOOLCHAIN]}

# Without this, the toolchain's own tool and its Go standard library would be built again.
undo_cc_transition = transition(implementation = _undo_cc_impl, inputs = [_TOOLCHAINS], outputs = [_COMPILER, _TOOLCHAINS])
