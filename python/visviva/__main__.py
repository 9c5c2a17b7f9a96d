"""The `visviva` command: this process becomes the program that lies beside the library."""

import os
import signal
import sys

from ._library import FOLDER


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # its pool would only spin
    os.execve(FOLDER / "visviva", ["visviva", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
