"""Set-up for WORKSPACE users, after dependencies.bzl. With Bzlmod, use extensions.bzl."""

load("@bazel_gazelle//:deps.bzl", "gazelle_dependencies", "go_repository")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load("@io_bazel_rules_go//go:deps.bzl", "go_register_toolchains", "go_rules_dependencies")
load("//rules/private:configure.bzl", "configure")

# The modules in go.mod. A test keeps this list in step with it.
_GO_MODULES = {
    "com_github_agnivade_levenshtein": ("github.com/agnivade/levenshtein", "v1.2.2", "h1:fI8RgiztYX1Nn5pBHHqQ9EMCCklhrmXqPRIedFmx5M4="),
    "com_github_aymanbagabas_go_udiff": ("github.com/aymanbagabas/go-udiff", "v0.4.2", "h1:2TKp3Wz8khD9K1GB7cqrkvu20OTNxgRvjn3Cm/bX3Ns="),
    "com_github_bazelbuild_buildtools": ("github.com/bazelbuild/buildtools", "v0.0.0-20260904073137-eaa4d125b423", "h1:scNMqf+FgmWYYwsX4TNjQcDLZu5kbWSwNsbrGkiF23I="),
    "com_github_bmatcuk_doublestar_v4": ("github.com/bmatcuk/doublestar/v4", "v4.10.9", "h1:bVvNN2pnJG17f0/Zn0kYmyPVYxzJFbCpv3w7BM8wyL0="),
    "com_github_google_go_cmp": ("github.com/google/go-cmp", "v0.7.0", "h1:wk8382ETsv4JYUZwIsn6YpYiWiBsYLSJiTsyBybVuN8="),
    "com_github_google_renameio_v2": ("github.com/google/renameio/v2", "v2.0.2", "h1:qKZs+tfn+arruZZhQ7TKC/ergJunuJicWS6gLDt/dGw="),
    "com_github_inconshreveable_mousetrap": ("github.com/inconshreveable/mousetrap", "v1.1.0", "h1:wN+x4NVGpMsO7ErUn/mUI3vEoE6Jt13X2s0bqwp9tc8="),
    "com_github_masterminds_semver_v3": ("github.com/Masterminds/semver/v3", "v3.5.0", "h1:kQceYJfbupGfZOKZQg0kou0DgAKhzDg2NZPAwZ/2OOE="),
    "com_github_spf13_cobra": ("github.com/spf13/cobra", "v1.10.2", "h1:DMTTonx5m65Ic0GOoRY2c16WCbHxOOw6xxezuLaBpcU="),
    "com_github_spf13_pflag": ("github.com/spf13/pflag", "v1.1.0", "h1:6W6MbVUrnMb8PEhjkqwsVLY7ryuzRfFHF4mQd7L94ag="),
    "com_github_valyala_fastjson": ("github.com/valyala/fastjson", "v1.6.10", "h1:/yjJg8jaVQdYR3arGxPE2X5z89xrlhS0eGXdv+ADTh4="),
    "in_yaml_go_yaml_v4": ("go.yaml.in/yaml/v4", "v4.0.0", "h1:/LG1pNO84Z4l603j/xMn69CcS5OYhMQ/f7l2LoQUGuw="),
    "net_pgregory_rapid": ("pgregory.net/rapid", "v1.3.0", "h1:vBvO0VSqti75J1jjYqpgPNBLKMd1+gxa9fYo7vk/Exc="),
    "org_golang_x_sync": ("golang.org/x/sync", "v0.25.0", "h1:dJnifr0nMV8/SBnBvdo4eSGGnrc3O4FFx6IqvtLcmRs="),
    "org_golang_x_sys": ("golang.org/x/sys", "v0.51.0", "h1:GiQbI5SIsPK6ijvHbEJTccHfVpu1NeUOzk2I0ojkU/s="),
    "org_golang_x_term": ("golang.org/x/term", "v0.49.0", "h1:oW3KVlANijdXEC55bgoaNdUeP5RwPj3Wlfc+I41q3+U="),
}

_SDK_KINDS = ["_go_local_sdk", "go_download_sdk_rule", "go_host_sdk_rule", "go_wrap_sdk_rule"]

def _go_modules_impl(ctx):
    ctx.file("BUILD.bazel")
    ctx.file("modules", "".join(["go_repository(name = %r, importpath = %r)\n" % (name, module[0]) for name, module in _GO_MODULES.items()]))

# Gazelle resolves an import only to a module that it is told of, and cannot see into this macro.
_go_modules = repository_rule(implementation = _go_modules_impl)

def stressgate_repositories(*, go_version = "1.27.5", **kwargs):
    """Declares the Go and the modules that stressgate is built with, the policy directories and the compilers.

    Call it last. What the workspace has declared by then is left as it is.

    Args:
      go_version: The Go to download, or "host" for the one on PATH, if the workspace has none.
      **kwargs: `policy_dirs`, `policy_settings`, `compilers`, `bazel` and `emulators`, as docs/rules.md describes.
    """
    _go_modules(name = "stressgate_go_modules")
    for name, (importpath, version, sum) in _GO_MODULES.items():
        maybe(
            go_repository,
            name = name,
            build_config = "@stressgate_go_modules//:modules",
            # The BUILD files that buildtools comes with need goyacc and protoc.
            build_file_generation = "clean",
            build_file_proto_mode = "disable_global",
            importpath = importpath,
            sum = sum,
            version = version,
        )
    go_rules_dependencies()
    if not [r for r in native.existing_rules().values() if r["name"] == "go_sdk" or r["kind"] in _SDK_KINDS]:
        go_register_toolchains(version = go_version)
    if not native.existing_rule("bazel_gazelle_go_repository_tools"):
        gazelle_dependencies()
    configure(**kwargs)
