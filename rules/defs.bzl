"""The rules of stressgate. docs/rules.md describes them."""

load("//rules/private:custom_compiler.bzl", _custom_compiler = "custom_compiler")
load("//rules/private:dotnet_compiler.bzl", _dotnet_compiler = "dotnet_compiler")
load("//rules/private:existing.bzl", _stress_matrix = "stress_matrix")
load("//rules/private:gate.bzl", _merge_gate = "merge_gate")
load("//rules/private:go_compiler.bzl", _go_compiler = "go_compiler")
load("//rules/private:llvm_compiler.bzl", _llvm_compiler = "llvm_compiler")
load("//rules/private:policy.bzl", _policy_test = "policy_test")
load("//rules/private:replay.bzl", _replay_collection = "replay_collection", _replay_test = "replay_test")
load("//rules/private:suite.bzl", _stress_suite = "stress_suite", _verifier_test = "verifier_test")
load("//rules/private:with_policy.bzl", _with_policy = "with_policy")

custom_compiler = _custom_compiler
dotnet_compiler = _dotnet_compiler
go_compiler = _go_compiler
llvm_compiler = _llvm_compiler
merge_gate = _merge_gate
policy_test = _policy_test
replay_collection = _replay_collection
replay_test = _replay_test
stress_matrix = _stress_matrix
stress_suite = _stress_suite
verifier_test = _verifier_test
with_policy = _with_policy
