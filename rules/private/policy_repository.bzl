"""The repositories that make the root workspace's policy files visible to the rules.

One links to the files, so they need no BUILD file and bad YAML cannot break `bazel query`. It
also lists the labels in them, and every package with a test depends on that list. So another
repository does the reading: an edit that names no new label stops there, and reloads no package.
"""

load(":host.bzl", "watched")
load(":labels.bzl", "scan_labels")

visibility("//rules/...")

# tools/internal/policy/policy.go finds the same files for the command.
_MAX_DEPTH = 16
_DEFAULT_DIR = "policies"
_DEFINITIONS = "platforms/stressgate.yaml"

def _find(ctx, dirs):
    # A watched listing fails the build when its directory is removed (Bazel before 9.3), as a
    # subdirectory may be by a change of branch. A watched tree minds only its own root.
    for dir in dirs:
        ctx.watch_tree(ctx.workspace_root.get_child(dir))
    files = {}
    for _ in range(_MAX_DEPTH):
        deeper = []
        for dir in dirs:
            for path in ctx.workspace_root.get_child(dir).readdir(watch = "no"):
                name = dir + "/" + path.basename
                if path.basename.startswith("."):
                    continue
                elif path.is_dir:
                    deeper.append(name)
                elif name.lower().endswith((".yaml", ".yml")):
                    files[name] = path
        dirs = deeper
    if dirs:
        fail("%s: policy directories nest deeper than %d; look for a link that loops" % (dirs[0], _MAX_DEPTH))
    return files

def _dirs(ctx):
    dirs = [dir.removeprefix("//").removeprefix("./").rstrip("/") for dir in ctx.attr.policy_dirs]
    for dir in dirs:
        if not watched(ctx, dir).is_dir:
            fail("policy directory %r does not exist; give a path from the workspace root" % dir)
    if not dirs and watched(ctx, _DEFAULT_DIR).is_dir:
        dirs = [_DEFAULT_DIR]
    return dirs

_SCAN = "_labels"

def _scan_repository_impl(ctx):
    dirs = _dirs(ctx)
    files = _find(ctx, dirs)
    labels = {label: None for path in files.values() if path.exists for label in scan_labels(ctx.read(path, watch = "no"))}
    ctx.file("BUILD.bazel")

    # No line of it can hold a line break, so a blank line ends each list.
    ctx.file("found.txt", "\n\n".join(["\n".join(names) for names in [dirs, sorted(files), sorted(labels)]]), legacy_utf8 = False)

_scan_repository = repository_rule(implementation = _scan_repository_impl, attrs = {"policy_dirs": attr.string_list()})

def _policy_repository_impl(ctx):
    # buildifier: disable=canonical-repository
    found = ctx.read(Label("@@%s%s//:found.txt" % (ctx.name, _SCAN)))
    dirs, files, labels = [part.splitlines() for part in found.split("\n\n")]
    ctx.file("named.bzl", "NAMED = %r\n" % {label: None for label in labels}, legacy_utf8 = False)

    # Only a repository rule can look into @bazel_tools.
    ctx.file("bazel.bzl", "HAS_TEST_TOOLCHAINS = %r\n" % ("default_test_toolchain_type" in ctx.read(Label("@bazel_tools//tools/test:BUILD"))))

    # The links are numbered, since not every file name is a valid label.
    links = {"%d.yaml" % i: name for i, name in enumerate(files)}
    for link, name in links.items():
        ctx.symlink(ctx.workspace_root.get_child(name), link)
    definitions = []
    if watched(ctx, _DEFINITIONS).exists:
        definitions.append("definitions.yaml")
        ctx.symlink(watched(ctx, _DEFINITIONS), definitions[0])

    ctx.file("BUILD.bazel", """\
load({bzl}, "workspace_settings")
load(":named.bzl", "NAMED")

workspace_settings(
    name = "workspace",
    bazel = {bazel},
    definitions = {definitions},
    named = NAMED.keys(),
    policy_dirs = {dirs},
    policy_files = {links},
    policy_names = {names},
    settings = {settings},
    visibility = ["//visibility:public"],
)
""".format(
        bazel = json.encode(ctx.attr.bazel),
        bzl = json.encode(str(Label(":workspace.bzl"))),
        definitions = json.encode(definitions),
        dirs = json.encode(dirs),
        links = json.encode(links.keys()),
        names = json.encode(links.values()),
        settings = json.encode(ctx.attr.settings),
    ))

_policy_repository = repository_rule(
    implementation = _policy_repository_impl,
    attrs = {"bazel": attr.string(), "settings": attr.string_list()},
)

def declare_policy(*, name, bazel, dirs, settings):
    """Declares the repositories.

    Args:
      name: The name of the one that the rules use.
      bazel: How reproducing commands call Bazel.
      dirs: The policy's directories, from the workspace root.
      settings: The config_settings that entries may name.
    """
    for setting in settings:
        if not setting.startswith("//"):
            fail("policy setting %r is not in this workspace; write //package:name, with an alias if it is another repository's" % setting)
    _scan_repository(name = name + _SCAN, policy_dirs = dirs)
    _policy_repository(name = name, bazel = bazel, settings = settings)
