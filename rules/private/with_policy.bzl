"""Makes any test rule obey the policy. tools/internal/bazel/query looks for this file's name."""

load("@stressgate_workspace//:named.bzl", "NAMED")
load(":labels.bzl", "covering", "spell")
load(":policy.bzl", "TAG")
load(":wrapper.bzl", "SUFFIX", "WRAPPED", "WRAPPERS", "other_test")

visibility("//rules/...")

# tools/internal/bazel/testenv has the same tag.
_UNWRAPPED = "stressgate-unwrapped"

_FORWARDED = [
    "args",
    "compatible_with",
    "deprecation",
    "env",
    "env_inherit",
    "exec_compatible_with",
    "exec_properties",
    "flaky",
    "local",
    "restricted_to",
    "shard_count",
    "size",
    "srcs",
    "target_compatible_with",
    "testonly",
    "timeout",
    "visibility",
]

# What $(location) and make variables in args and env can refer to.
_EXPANDED = ["data", "deps", "toolchains"]

def _wrap(rule, name, kwargs):
    # A rule or macro prints as <rule go_test> or <function go_test_macro from FILE>.
    kinds = [kind for kind in WRAPPERS if " " + kind in str(rule).partition(" from ")[0]]
    tags = list(kwargs.get("tags") or [])
    original = kwargs | {"tags": [tag for tag in tags if tag != "manual"] + ["manual", _UNWRAPPED], "visibility": ["//visibility:private"]}
    if kinds == ["py_test"] and not kwargs.get("main") and not kwargs.get("main_module"):
        srcs = kwargs.get("srcs") if type(kwargs.get("srcs")) == "list" else []
        mains = [src for src in srcs if ("/" + str(src).replace(":", "/")).endswith("/%s.py" % name)]
        original["main"] = mains[0] if mains else name + ".py"
    rule(name = name + SUFFIX, **original)

    forwarded = _FORWARDED + (_EXPANDED if kwargs.get("args") or kwargs.get("env") else [])
    attrs = {key: kwargs[key] for key in forwarded if key in kwargs}
    if type(attrs.get("exec_properties")) == "dict":
        # The wrapper has none of the original's execution groups but "test".
        attrs["exec_properties"] = {k: v for k, v in attrs["exec_properties"].items() if "." not in k or k.startswith("test.")}
    wrapper = WRAPPERS[kinds[0]] if kinds else other_test
    wrapper(name = name, original = name + SUFFIX, tags = tags + [TAG, WRAPPED], **attrs)

# buildifier: disable=unnamed-macro
def with_policy(rule):
    """Returns a macro that is called as a test rule is, and whose tests obey the policy.

    A test that no entry names is declared exactly as the rule would declare it.

    Args:
      rule: A test rule, or a macro that declares one test by the name that it is given.
    """

    def macro(*, name, **kwargs):
        if covering(NAMED, spell(native.repo_name(), native.package_name(), name)) and _UNWRAPPED not in (kwargs.get("tags") or []):
            _wrap(rule, name, kwargs)
        else:
            rule(name = name, **kwargs)

    return macro
