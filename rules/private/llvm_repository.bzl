"""An LLVM on this machine, with the C library that it compiles against, as declared inputs."""

load(":host.bzl", "declared", "glob_text", "link", "newest", "on_path", "watched", "write_build")

visibility("//rules/...")

_OLDEST = 15
_TOOLS = ["bin/clang", "bin/llc", "bin/lld", "bin/llvm-dis", "bin/opt"]
_GOLD = "usr/bin/ld.gold"

# These belong to the worker's own loader, so they cannot be brought along.
_GLIBC = ("libc.so", "libdl.so", "libm.so", "libpthread.so", "librt.so")

_HEADER_DIRS = ["arpa", "asm", "asm-generic", "bits", "gnu", "linux", "net", "netinet", "sys"]
_TRIPLES = ["aarch64-linux-gnu", "i386-linux-gnu", "x86_64-linux-gnu"]
_GCC_TRIPLES = _TRIPLES + ["aarch64-redhat-linux", "x86_64-pc-linux-gnu", "x86_64-redhat-linux", "x86_64-suse-linux"]
_GCC_FILES = ["crtbegin.o", "crtend.o", "libatomic.so", "libgcc.a", "libgcc_s.so", "libstdc++.so"]
_LIBRARY_FILES = [
    "crt1.o",
    "crti.o",
    "crtn.o",
    "ld-linux-aarch64.so.1",
    "ld-linux-x86-64.so.2",
    "ld-linux.so.2",
    "libatomic.so.1",
    "libc.so",
    "libc.so.6",
    "libc_nonshared.a",
    "libdl.a",
    "libgcc_s.so.1",
    "libm.so",
    "libm.so.6",
    "libmvec.so.1",
    "libpthread.a",
    "librt.a",
    "libstdc++.so.6",
]

def _default_prefix(ctx):
    llc = on_path(ctx, ["llc"])
    major = ctx.execute([llc, "--version"]).stdout.partition("LLVM version ")[2].partition(".")[0] if llc else ""
    if major.isdigit() and int(major) >= _OLDEST:
        return llc.realpath.dirname.dirname
    for major in range(40, _OLDEST - 1, -1):
        if watched(ctx, "/usr/lib/llvm-%d/bin/llc" % major).exists:
            return ctx.path("/usr/lib/llvm-%d" % major)
    return None

def _link_shared_libraries(ctx, prefix):
    libraries = {}
    for tool in [prefix.get_child(tool) for tool in _TOOLS] + ["/" + _GOLD]:
        for line in ctx.execute(["ldd", tool]).stdout.splitlines():
            name, _, rest = line.strip().partition(" => ")
            if rest.startswith("/") and "/" not in name and not name.startswith(_GLIBC):
                libraries[name] = rest.rpartition(" (")[0]
    for name, path in libraries.items():
        ctx.symlink(watched(ctx, path), "lib/" + name)

def _link_sysroot(ctx):
    """Mirrors what compiling and linking against the C and C++ libraries reads, and returns its globs."""
    names = ["usr/include", _GOLD]
    headers = ["*.h"] + [dir + "/**" for dir in _HEADER_DIRS + _TRIPLES]
    for triple in _GCC_TRIPLES:
        for base in ["usr/lib/gcc/" + triple, "usr/lib64/gcc/" + triple]:
            version = newest(watched(ctx, "/" + base))
            if version:
                names += ["%s/%s/%s%s" % (base, version, sub, file) for sub in ["", "32/"] for file in _GCC_FILES]
                headers.append("c++/%s/**" % version)
    for dir in ["lib", "lib32", "lib64"] + ["lib/" + triple for triple in _TRIPLES]:
        names += ["%s%s/%s" % (usr, dir, file) for usr in ["", "usr/"] for file in _LIBRARY_FILES]
    link(ctx, ctx.path("/"), names, into = "sysroot/")
    return ["sysroot/usr/include/" + pattern for pattern in headers] + ["sysroot/lib*/**", "sysroot/usr/bin/*", "sysroot/usr/lib*/**"]

def _llvm_repository_impl(ctx):
    prefix = declared(ctx, ctx.attr.prefix) if ctx.attr.prefix else _default_prefix(ctx)
    if not prefix or not watched(ctx, prefix.get_child("bin/llc")).exists:
        write_build(ctx, "llvm_compiler")
        return
    link(ctx, prefix, _TOOLS + ["lib/clang"])
    files = ["bin/*", "lib/*", "lib/clang/*/include/**"]
    if ctx.os.name == "linux":
        _link_shared_libraries(ctx, prefix)
        files += _link_sysroot(ctx)
    else:
        link(ctx, prefix, ["lib/" + path.basename for path in prefix.get_child("lib").readdir(watch = "no") if path.basename.endswith(".dylib")])
    write_build(ctx, "llvm_compiler", "prefix = " + glob_text(files))

LLVM_ATTRS = {"prefix": attr.string(doc = "The directory that holds bin/llc. The default is that of the llc on PATH, or Debian's newest if that is missing or too old.")}

llvm_repository = repository_rule(implementation = _llvm_repository_impl, attrs = LLVM_ATTRS)
