import os

import lit.formats

config.name = "codegen"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.environ.get("TEST_TMPDIR") or os.path.join(config.test_source_root, "out")
