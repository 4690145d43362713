"""What the root workspace has declared, as a target that the rules depend on."""

load(":flag.bzl", "FlagInfo")
load(":labels.bzl", "covering")
load(":spec.bzl", "GO_TOOLCHAIN", "POLICY_TOOL", "exec_path", "run_action")

# The generated repository @stressgate_workspace loads this.
visibility("public")

WorkspaceInfo = provider(
    "The root workspace's settings.",
    fields = {
        "bazel": "How reproducing commands call Bazel.",
        "definitions": "A list of platforms/stressgate.yaml, or an empty one.",
        "parts": "A dict from each label or pattern in the policy to a File: `stripped`, for the tests that nothing narrower names.",
        "policy_dirs": "The policy's directories, from the workspace root.",
        "policy_files": "A dict from each policy file's name to the File.",
        "settings": "The config_settings that entries may name.",
        "stripped": "The policy without what cannot affect a result, and the facts of this build.",
    },
)

# The key in `parts` for the tests that no pattern covers.
UNNAMED = ""

WORKSPACE = {"_workspace": attr.label(default = Label("@stressgate_workspace//:workspace"), providers = [WorkspaceInfo])}

def definitions_spec(definitions, path):
    """Returns the part of a spec that names the workspace's own definitions."""
    return {"definitions": path(definitions[0])} if definitions else {}

def policy_spec(files, definitions, settings, path):
    """Returns the spec for reading the whole policy."""
    return definitions_spec(definitions, path) | {
        "files": [{"name": name, "path": path(file)} for name, file in files.items()],
        "settings": settings,
    }

def _declare_parts(ctx):
    """Returns the parts by pattern, and by File the patterns whose entries each holds.

    With them, an edit re-runs only the actions of the tests that it names, and none of those reads
    the whole policy. A part's name does not depend on the other patterns. Two may share a name.
    """
    parts = {pattern: ctx.actions.declare_file("parts/%d.json" % hash(pattern)) for pattern in [UNNAMED] + ctx.attr.named}
    patterns = {}
    for pattern, file in parts.items():
        patterns.setdefault(file, []).extend(covering(parts, pattern))
    return parts, patterns

# The release in go.mod, which rules_go does not read.
_LEAST_GO = 27

def _check_go(toolchain):
    """Spares the user the compile errors of a Go that is too old."""
    minor = toolchain.sdk.version.removeprefix("1.")[:2] if toolchain else ""
    if minor.isdigit() and int(minor) < _LEAST_GO:
        fail(("stressgate is built with the workspace's Go, which is %s and must be 1.%d or later; see docs/install.md. " +
              "To test an older Go, declare it with stressgate.go") % (toolchain.sdk.version, _LEAST_GO))

def _workspace_settings_impl(ctx):
    _check_go(ctx.toolchains[GO_TOOLCHAIN])
    files = dict(zip(ctx.attr.policy_names, ctx.files.policy_files))
    parts, patterns = _declare_parts(ctx)
    stripped = run_action(
        ctx,
        tool = ctx.executable._policy_tool,
        action = "strip",
        spec = policy_spec(files, ctx.files.definitions, ctx.attr.settings, exec_path) | {
            "arch": ctx.attr.arch,
            "holding": ctx.attr.holding,
            "os": ctx.attr.os,
            "parts": {file.path: covered for file, covered in patterns.items()},
            "variables": ctx.attr._variables[FlagInfo].value,
        },
        inputs = [depset(ctx.files.policy_files + ctx.files.definitions)],
        output = ctx.actions.declare_file("policy.json"),
        more_outputs = patterns.keys(),
        message = "Reading the policy",
    )
    return [WorkspaceInfo(
        bazel = ctx.attr.bazel,
        definitions = ctx.files.definitions,
        parts = parts,
        policy_dirs = ctx.attr.policy_dirs,
        policy_files = files,
        settings = ctx.attr.settings,
        stripped = stripped,
    )]

_workspace_settings = rule(
    implementation = _workspace_settings_impl,
    attrs = POLICY_TOOL | {
        "arch": attr.string(),
        "bazel": attr.string(),
        "definitions": attr.label_list(allow_files = True),
        "holding": attr.string_list(),
        "named": attr.string_list(),
        "os": attr.string(),
        "policy_dirs": attr.string_list(),
        "policy_files": attr.label_list(allow_files = True),
        "policy_names": attr.string_list(),
        "settings": attr.string_list(),
        "_variables": attr.label(default = Label("//rules:var")),
    },
    toolchains = [config_common.toolchain_type(GO_TOOLCHAIN, mandatory = False)],
)

# The constraints for which tools/internal/config has a name.
_SYSTEMS = ["android", "freebsd", "ios", "linux", "netbsd", "openbsd", "osx", "wasi", "windows"]
_CPUS = ["aarch64", "arm", "armv7", "i386", "loongarch64", "ppc64le", "riscv64", "s390x", "wasm32", "x86_32", "x86_64"]

def _constraint(setting, values):
    return select({Label("@platforms//%s:%s" % (setting, value)): value for value in values} | {"//conditions:default": ""})

def workspace_settings(*, name, settings, **kwargs):
    """Declares the target, which learns the target platform and the settings that hold.

    Args:
      name: The target's name.
      settings: The root workspace's config_settings that entries may name.
      **kwargs: The other attributes.
    """
    holding = []
    for setting in settings:
        # buildifier: disable=canonical-repository
        holding += select({"@@" + setting: [setting], "//conditions:default": []})
    _workspace_settings(name = name, arch = _constraint("cpu", _CPUS), holding = holding, os = _constraint("os", _SYSTEMS), settings = settings, **kwargs)
