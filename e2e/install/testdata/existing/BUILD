# This package has no loads yet.
exports_files(["greeting.txt"])
