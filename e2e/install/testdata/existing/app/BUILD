load("@rules_shell//shell:sh_test.bzl", "sh_test")

sh_test(
    name = "greet_test",
    size = "small",
    srcs = ["greet.sh"],
    data = ["//:greeting.txt"],
)
