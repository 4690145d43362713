"""Finds the labels in a policy's text, so that with_policy knows which tests to wrap.

Finding too many costs a wrapper with nothing to do. The Go tools decide what applies.
"""

visibility("//rules/...")

def _canonical(word):
    """Returns a word as tools/internal/label spells it, or None if it is no label."""
    repo, slashes, rest = word.partition("//")
    if not slashes or repo and not repo.startswith("@"):
        return None
    package, _, name = rest.partition(":")
    if not ("/" + package).endswith("/..."):
        package += ":" + (name or package.rpartition("/")[2])
    return _prefix(repo.lstrip("@")) + package

def _prefix(repo):
    return "@%s//" % repo if repo else "//"

def scan_labels(text):
    """Scans a policy file.

    Args:
      text: The file's bytes.

    Returns:
      The labels and patterns that its entries may name.
    """
    text = text.replace("\0", "")  # This is all that UTF-16 adds to a label.
    if "known_issues" not in text and "unsupported" not in text:
        return []  # What gate.yaml requires needs no wrapper.
    labels = []
    for line in text.splitlines():
        if "//" in line and not line.lstrip().startswith("#"):
            for word in line.replace("\t", " ").replace(",", " ").replace("\"", " ").split(" "):
                if "//" in word:
                    # A bracket at the end is YAML's, or part of the name.
                    word = word.lstrip("[{'")
                    labels += [_canonical(word.partition("'")[0]), _canonical(word.rstrip("]}'"))]
    return [label for label in labels if label]

def covering(named, pattern):
    """Looks up a label or pattern.

    Args:
      named: A dict whose keys are from scan_labels.
      pattern: A label or pattern, as scan_labels spells it.

    Returns:
      The keys that cover all that it does, narrowest first.
    """
    repo, _, rest = pattern.partition("//")
    package, colon, _ = rest.partition(":")
    parts = [part for part in package.split("/") if part not in ["", "..."]]
    candidates = ([rest, package + ":all"] if colon else []) + ["/".join(parts[:i] + ["..."]) for i in range(len(parts), -1, -1)]
    return [key for key in [repo + "//" + candidate for candidate in candidates] if key in named]

def spell(repo, package, name):
    """Returns a target's label as scan_labels spells it."""
    return "%s%s:%s" % (_prefix(repo), package, name)
