"""The Python end of ``matlab_compat/``.

``private/transport.m`` calls ``matlab_call(protocol, form, name, wanted, host, *parts)``, where
``host`` is what ``private/host_state.m`` gives, or 0 for a function that needs none of it. In the
form "packed" the parts describe the arguments exactly (see ``request``). In the form "direct",
which is tried first and spares that work, they are the arguments themselves. The answer is one
array of doubles (see ``reply``), which every MATLAB release can convert.
"""

from slep.bridge.call import matlab_call

__all__ = ["matlab_call"]
