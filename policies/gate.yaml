version: 1
required:
  - //examples/go:stress
  - //examples/go:verify
  - //examples/go:replay
  - //policies:policy_test
profiles:
  # CI installs every compiler, so nothing may be skipped there, and x86 code must run.
  ci:
    required:
      - //examples/...
      - //policies:policy_test
      - {tests: //examples/go:stress_x86-tailcall, executed: native}
max_days: 90
warn_days: 14
on_expiry: block-all
