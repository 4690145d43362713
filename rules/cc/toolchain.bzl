"""The C toolchain that stress_matrix builds a cc_test with. Only its transition registers it."""

load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "action_config", "feature", "flag_group", "flag_set", "tool", "variable_with_value")
load("//rules/private:compiler.bzl", "CompilerInfo", "EMULATORS", "emulators_spec", "toolchain_spec")
load("//rules/private:existing_transitions.bzl", "stress_in", "undo_cc_transition")
load("//rules/private:shell.bzl", "quote")
load("//rules/private:spec.bzl", "MATRIX_TOOL", "exec_path")
load("//rules/private:workspace.bzl", "WORKSPACE", "WorkspaceInfo", "definitions_spec")

visibility("private")

def _driver_tool_impl(ctx):
    return [DefaultInfo(files = depset([ctx.executable._matrix_tool]))]

driver_tool = rule(implementation = _driver_tool_impl, attrs = MATRIX_TOOL, cfg = undo_cc_transition)

def _driver_impl(ctx):
    definitions, emulators = ctx.attr._workspace[WorkspaceInfo].definitions, ctx.files._emulators
    toolchain = ctx.attr._compiler[CompilerInfo].toolchain
    spec, driver = ctx.actions.declare_file("driver.spec.json"), ctx.actions.declare_file("driver")
    ctx.actions.write(spec, json.encode(toolchain_spec(toolchain, [], exec_path) | emulators_spec(emulators, exec_path) | definitions_spec(definitions, exec_path)))
    ctx.actions.write(driver, "#!/bin/sh\nexec %s --act %s \"$@\"\n" % (quote(ctx.file._tool.path), quote(spec.path)), is_executable = True)
    return [DefaultInfo(executable = driver, files = depset([ctx.file._tool, driver, spec] + definitions + emulators, transitive = [toolchain.run_files]))]

driver = rule(
    implementation = _driver_impl,
    attrs = EMULATORS | WORKSPACE | {
        "_compiler": attr.label(default = Label(":compiler"), providers = [CompilerInfo]),
        "_tool": attr.label(default = Label(":driver_tool"), allow_single_file = True),
    },
    executable = True,
)

def _each(variable, *flags):
    return flag_group(flags = [flag.replace("%", "%{" + variable + "}") for flag in flags], iterate_over = variable, expand_if_available = variable)

def _when(variable, *flags):
    return flag_group(flags = list(flags), expand_if_available = variable)

def _library(kind, *groups):
    return flag_group(flag_groups = list(groups), expand_if_equal = variable_with_value("libraries_to_link.type", kind))

def _if(condition, flag):
    return flag_group(flags = [flag], **condition)

_WHOLE = {"expand_if_true": "libraries_to_link.is_whole_archive"}
_LAZY = {"expand_if_false": "libraries_to_link.is_whole_archive"}
_NAME = _if({}, "%{libraries_to_link.name}")

_COMPILE = [
    _when("pic", "-fPIC"),
    _each("preprocessor_defines", "-D%"),
    _each("includes", "-include", "%"),
    _each("quote_include_paths", "-iquote", "%"),
    _each("include_paths", "-I%"),
    _each("system_include_paths", "-isystem", "%"),
    _each("external_include_paths", "-isystem", "%"),
    _each("user_compile_flags", "%"),
    flag_group(flags = ["-c", "%{source_file}", "-o", "%{output_file}"]),
]

_LINK = [
    flag_group(flags = ["-o", "%{output_execpath}"]),
    _each("linkstamp_paths", "%"),
    _each("runtime_library_search_directories", "-Xlinker", "-rpath", "-Xlinker", "$ORIGIN/%"),
    _each("library_search_directories", "-L%"),
    flag_group(iterate_over = "libraries_to_link", expand_if_available = "libraries_to_link", flag_groups = [
        _library("object_file_group", _if(_LAZY, "-Wl,--start-lib"), _each("libraries_to_link.object_files", "%"), _if(_LAZY, "-Wl,--end-lib")),
        _library("object_file", _NAME),
        _library("static_library", _if(_WHOLE, "-Wl,--whole-archive"), _NAME, _if(_WHOLE, "-Wl,--no-whole-archive")),
        _library("interface_library", _NAME),
        _library("dynamic_library", _if({}, "-l%{libraries_to_link.name}")),
        _library("versioned_dynamic_library", _if({}, "-l:%{libraries_to_link.name}")),
    ]),
    _each("user_link_flags", "%"),
]

_ARCHIVE = [
    flag_group(flags = ["rcs", "%{output_execpath}"]),
    flag_group(iterate_over = "libraries_to_link", expand_if_available = "libraries_to_link", flag_groups = [_library("object_file", _NAME)]),
]

def _toolchain_config_impl(ctx):
    config, seed = stress_in(ctx.fragments.cpp.copts)
    stress = [flag_group(flags = [config, str(seed)])]

    def action(name, groups, path = None):
        program = tool(path = path) if path else tool(tool = ctx.executable._driver)
        return action_config(action_name = name, enabled = True, tools = [program], flag_sets = [flag_set(flag_groups = groups if path else stress + groups)])

    mode = {"dbg": ["-g"], "fastbuild": [], "opt": ["-O2", "-DNDEBUG"]}[ctx.var["COMPILATION_MODE"]]
    compile = [flag_group(flags = mode)] + _COMPILE if mode else _COMPILE
    return [
        DefaultInfo(files = ctx.attr._driver[DefaultInfo].files),
        # buildifier: disable=native-cc-common
        cc_common.create_cc_toolchain_config_info(
            ctx = ctx,
            action_configs = [action(name, compile) for name in ["assemble", "c-compile", "linkstamp-compile", "preprocess-assemble"]] + [
                action("c++-compile", [flag_group(flags = ["-std=c++17"])] + compile),
                action("c++-link-executable", _LINK),
                action("c++-link-dynamic-library", [flag_group(flags = ["-shared"])] + _LINK),
                action("c++-link-nodeps-dynamic-library", [flag_group(flags = ["-shared"])] + _LINK),
                # A test links its libraries' objects, so it runs neither of these.
                action("c++-link-static-library", _ARCHIVE, "/usr/bin/ar"),
                action("strip", [flag_group(flags = ["-S", "-o", "%{output_file}", "%{input_file}"])], "/usr/bin/strip"),
            ],
            compiler = "clang",
            # With no depfile every declared header is an input, even of a compilation that failed.
            features = [feature(name = name, enabled = True) for name in ["no_dotd_file", "no_legacy_features", "supports_start_end_lib"]],
            target_cpu = "stressgate",
            target_libc = "unknown",
            target_system_name = "stressgate",
            toolchain_identifier = "stressgate",
        ),
    ]

# Bazel may take the toolchain's files from the exec configuration. The driver is there in any case.
toolchain_config = rule(
    implementation = _toolchain_config_impl,
    attrs = {"_driver": attr.label(default = Label(":driver"), cfg = "exec", executable = True)},
    fragments = ["cpp"],
)
