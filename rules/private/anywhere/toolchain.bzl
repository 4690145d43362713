"""Lets a test be built for a platform that no executor has, which Bazel 9 would refuse."""

load("@stressgate_workspace//:bazel.bzl", "HAS_TEST_TOOLCHAINS")

visibility("//rules/...")

# For --extra_toolchains, in a transition to a test that Bazel itself will not run.
ANYWHERE = [str(Label(":toolchain"))] if HAS_TEST_TOOLCHAINS else []

_empty = rule(implementation = lambda _: [platform_common.ToolchainInfo()])

def anywhere_toolchain(*, name):
    """Declares the toolchain, if this Bazel has its type."""
    if HAS_TEST_TOOLCHAINS:
        _empty(name = name + "_info")
        native.toolchain(name = name, toolchain = name + "_info", toolchain_type = "@bazel_tools//tools/test:default_test_toolchain_type")
