bcr_test_module:
  module_path: e2e/install/testdata/consumer
  matrix:
    platform: [ubuntu2204, macos_arm64]
    bazel: [7.x, 9.x]
  tasks:
    consumer:
      name: Run a stress suite and a test under a policy
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      build_targets:
        - //:gate
      test_targets:
        - //...
