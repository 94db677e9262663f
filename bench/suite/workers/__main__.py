"""usage: MODULE FUNCTION ARGUMENTS. Prints the result; both it and the arguments are JSON."""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module

module, function, arguments = sys.argv[1:]
with redirect_stdout(sys.stderr):  # LiteEFG prints banners.
    result = getattr(import_module(f".{module}", __package__), function)(**json.loads(arguments))
print(json.dumps(result))
