required: [//cases:stress, //checks:disk_test, //:policy_test]
# The entries here are samples, which must outlive any release.
max_days: 36500
