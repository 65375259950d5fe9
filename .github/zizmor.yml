rules:
  unpinned-uses:
    config:
      policies:
        # Their commits have not been verified. Pin them, and drop these two lines, before the first release.
        actions/upload-artifact: ref-pin
        actions/attest-build-provenance: ref-pin
        "*": hash-pin
