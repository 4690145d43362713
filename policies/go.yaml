version: 1
known_issues:
  - id: go-stale-field-pointer
    issue: https://github.com/golang/go/issues/81612
    owner: stressgate maintainers
    reason: When a slice moves from the stack to the heap, a pointer to a field of one of its elements is left behind.
    expires: 2027-03-31
    tests: //examples/go:stress
    cases: examples/go/stale_field_pointer.go
    when:
      compiler: "go >=1.26.2, <=1.26.8"
      not: {mode: minopts}
    failure: {outcome: wrong-output, matches: "^false false\n$"}

  - id: go-stale-field-pointer-other-releases
    issue: https://github.com/golang/go/issues/81612
    owner: stressgate maintainers
    reason: The same fault, on releases that may or may not have it. 1.27.5 does not.
    expires: 2027-03-31
    tests: //examples/go:stress
    cases: examples/go/stale_field_pointer.go
    when:
      compiler: ["go >1.26.8, <1.27.5", "go >=1.25, <1.26.2"]
      not: {mode: minopts}
    action: quarantine
    failure: {outcome: wrong-output, matches: "^false false\n$"}
