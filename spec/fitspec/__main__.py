"""`python -m fitspec`."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the working directory, where a user's `statistics.py` would hide the real one

    from fitspec.cli import main

    main(prog_name="fitspec")
