"""`python -m urus` runs the command that was installed with this package."""

import os
import signal
import sys
from importlib.metadata import files

(command,) = (str(file.locate()) for file in files("urus") or [] if file.name == "urus")
# Python ignores these, and what `urus run` starts would inherit that.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
os.execv(command, [command, *sys.argv[1:]])
