# Used only with --config=workspace. MODULE.bazel is the usual way in.
workspace(name = "stressgate")

load("//rules:dependencies.bzl", "stressgate_dependencies")

stressgate_dependencies()

load("//rules:repositories.bzl", "stressgate_repositories")

stressgate_repositories(
    bazel = "tools/bazel",
    go_version = "host",
)
