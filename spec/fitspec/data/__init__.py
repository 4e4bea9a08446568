"""The data sets that ship with fitspec: `mnist`, `nist` and `tutorial`. README.md holds their credits."""
