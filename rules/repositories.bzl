"""Set-up for WORKSPACE users, after dependencies.bzl. With Bzlmod, use extensions.bzl."""

load("@bazel_gazelle//:deps.bzl", "gazelle_dependencies", "go_repository")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load("@io_bazel_rules_go//go:deps.bzl", "go_register_toolchains", "go_rules_dependencies")
load("//rules/private:configure.bzl", "configure")

# The modules in go.mod. A test keeps this list in step with it.
_GO_MODULES = {
    "com_github_agnivade_levenshtein": ("github.com/agnivade/levenshtein", "v1.2.1", "h1:EHBY3UOn1gwdy/VbFwgo4cxecRznFk7fKWN1KOX7eoM="),
    "com_github_aymanbagabas_go_udiff": ("github.com/aymanbagabas/go-udiff", "v0.4.1", "h1:OEIrQ8maEeDBXQDoGCbbTTXYJMYRCRO1fnodZ12Gv5o="),
    "com_github_bazelbuild_buildtools": ("github.com/bazelbuild/buildtools", "v0.0.0-20260904073137-eaa4d125b423", "h1:scNMqf+FgmWYYwsX4TNjQcDLZu5kbWSwNsbrGkiF23I="),
    "com_github_bmatcuk_doublestar_v4": ("github.com/bmatcuk/doublestar/v4", "v4.10.0", "h1:zU9WiOla1YA122oLM6i4EXvGW62DvKZVxIe6TYWexEs="),
    "com_github_google_go_cmp": ("github.com/google/go-cmp", "v0.7.0", "h1:wk8382ETsv4JYUZwIsn6YpYiWiBsYLSJiTsyBybVuN8="),
    "com_github_google_renameio_v2": ("github.com/google/renameio/v2", "v2.0.2", "h1:qKZs+tfn+arruZZhQ7TKC/ergJunuJicWS6gLDt/dGw="),
    "com_github_inconshreveable_mousetrap": ("github.com/inconshreveable/mousetrap", "v1.1.0", "h1:wN+x4NVGpMsO7ErUn/mUI3vEoE6Jt13X2s0bqwp9tc8="),
    "com_github_masterminds_semver_v3": ("github.com/Masterminds/semver/v3", "v3.4.0", "h1:Zog+i5UMtVoCU8oKka5P7i9q9HgrJeGzI9SA1Xbatp0="),
    "com_github_spf13_cobra": ("github.com/spf13/cobra", "v1.10.2", "h1:DMTTonx5m65Ic0GOoRY2c16WCbHxOOw6xxezuLaBpcU="),
    "com_github_spf13_pflag": ("github.com/spf13/pflag", "v1.0.9", "h1:9exaQaMOCwffKiiiYk6/BndUBv+iRViNW+4lEMi0PvY="),
    "com_github_valyala_fastjson": ("github.com/valyala/fastjson", "v1.6.10", "h1:/yjJg8jaVQdYR3arGxPE2X5z89xrlhS0eGXdv+ADTh4="),
    "net_pgregory_rapid": ("pgregory.net/rapid", "v1.3.0", "h1:vBvO0VSqti75J1jjYqpgPNBLKMd1+gxa9fYo7vk/Exc="),
    "org_golang_x_sync": ("golang.org/x/sync", "v0.19.0", "h1:vV+1eWNmZ5geRlYjzm2adRgW2/mcpevXNg50YZtPCE4="),
    "org_golang_x_sys": ("golang.org/x/sys", "v0.42.0", "h1:omrd2nAlyT5ESRdCLYdm3+fMfNFE/+Rf4bDIQImRJeo="),
    "org_golang_x_term": ("golang.org/x/term", "v0.41.0", "h1:QCgPso/Q3RTJx2Th4bDLqML4W6iJiaXFq2/ftQF13YU="),
    "in_gopkg_yaml_v3": ("gopkg.in/yaml.v3", "v3.0.1", "h1:fxVm/GzAzEWqLHuvctI91KS9hhNmmWOoWu0XTYJS7CA="),
}

_SDK_KINDS = ["_go_local_sdk", "go_download_sdk_rule", "go_host_sdk_rule", "go_wrap_sdk_rule"]

def _go_modules_impl(ctx):
    ctx.file("BUILD.bazel")
    ctx.file("modules", "".join(["go_repository(name = %r, importpath = %r)\n" % (name, module[0]) for name, module in _GO_MODULES.items()]))

# Gazelle resolves an import only to a module that it is told of, and cannot see into this macro.
_go_modules = repository_rule(implementation = _go_modules_impl)

def stressgate_repositories(*, go_version = "1.26.8", **kwargs):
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
