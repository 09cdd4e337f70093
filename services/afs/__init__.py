"""Face swapping as a simple arithmetic operation.

engine = afs.load()                      # in this process
engine = afs.connect("localhost:9000")   # or over gRPC
engine.swap("source.jpg", "target.jpg").save("out.png")
"""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that `afs --help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
