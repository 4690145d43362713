known_issues:
  - id: off-by-one
    issue: https://github.com/example/consumer/issues/1
    owner: codegen
    reason: It prints one less than it should.
    expires: 2099-01-01
    tests: //cases:stress
    cases: cases/wrong.go
    failure: {outcome: wrong-output, matches: "41"}

  - id: disk-full
    issue: https://github.com/example/consumer/issues/2
    owner: storage
    reason: The disk fills up.
    expires: 2099-01-01
    tests: //checks:disk_test
    failure: {matches: the disk is full}
