"""Go's flags, for stress_matrix. Do not edit: this is made from go.yaml by

    go test ./tools/internal/compiler/golang -run TestFlagsForBazel -update
"""

GO_VERIFIERS = ["-d=ssa/check/on", "-d=panic"]

GO_MODES = {
    "gcstress": struct(flags = ["-d=maymorestack=runtime.mayMoreStackMove"], library = False, witness_links = True),
    "inline-stress": struct(flags = ["-l=4"], library = False, witness_links = False),
    "jitstress-regs": struct(flags = ["-clobberdeadreg", "-d=ssa/check/seed={seed}3"], library = False, witness_links = False),
    "jitstress1": struct(flags = ["-d=ssa/check/seed={seed}1"], library = False, witness_links = False),
    "jitstress2": struct(flags = ["-l=4", "-d=ssa/check/seed={seed}2"], library = False, witness_links = False),
    "minopts": struct(flags = ["-N", "-l=1"], library = False, witness_links = False),
    "no-r2r": struct(flags = ["-l=4", "-d=ssa/check/seed={seed}0"], library = True, witness_links = True),
    "tailcall": struct(flags = ["-l=1"], library = False, witness_links = False),
}
