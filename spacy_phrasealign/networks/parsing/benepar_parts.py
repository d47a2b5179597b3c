"""benepar's modules, as submodules of this one.

`import benepar` registers a factory and nine extensions, such as `Span._.children`, and fails
if the application has one of those names. Its network needs none of them.
"""

from importlib.util import find_spec

_spec = find_spec("benepar")
if _spec is None or _spec.submodule_search_locations is None:
    raise ImportError("The parser needs benepar: pip install benepar")
__path__ = list(_spec.submodule_search_locations)
