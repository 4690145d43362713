"""Test rules that obey the policy."""

load("@rules_shell//shell:sh_test.bzl", _sh_test = "sh_test")
load("@stressgate//rules:defs.bzl", "with_policy")

sh_test = with_policy(_sh_test)
