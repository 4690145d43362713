package harness

// ShortLived is a line of .bazelrc for a server that will not live to repay Java's optimising compiler.
const ShortLived = "startup --host_jvm_args=-XX:TieredStopAtLevel=1\n"
