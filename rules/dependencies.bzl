"""The first step for WORKSPACE users: the rule sets that repositories.bzl loads."""

load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")

def stressgate_dependencies():
    """Declares rules_go and Gazelle, unless the workspace has."""
    maybe(
        http_archive,
        name = "io_bazel_rules_go",
        integrity = "sha256-1KbpPcY5RBcrw7kVoRv6jXORyfH9wR1+Q3JPSXYX8OU=",
        urls = ["https://github.com/bazel-contrib/rules_go/releases/download/v0.65.0/rules_go-v0.65.0.zip"],
    )
    maybe(
        http_archive,
        name = "bazel_gazelle",
        integrity = "sha256-/seiSssCc1nrfSsx0RaxfIHS+rNYQva/st1ZReEHE0Y=",
        urls = ["https://github.com/bazel-contrib/bazel-gazelle/releases/download/v0.53.0/bazel-gazelle-v0.53.0.tar.gz"],
    )
