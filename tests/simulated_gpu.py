"""A GPU for machines without one. It computes on the CPU, and refuses what a real one refuses."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

DEVICE = torch.device("xpu", 0)

_CPU = torch.device("cpu")
_TENSOR = torch.Tensor
_MAY_MIX = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "backward", "view_as"}


def is_on_it(value):
    """The mark lies on the storage, so views and `weight.data = ...` keep it."""
    return isinstance(value, _TENSOR) and hasattr(value.untyped_storage(), "simulated")


def placed(value):
    for tensor in tree_leaves(value):
        if isinstance(tensor, _TENSOR):
            tensor.untyped_storage().simulated = True
    return value


class SimulatedGpu(TorchFunctionMode):
    """`steps` counts the backward passes that started on it."""

    steps = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), getattr(func, "__name__", "")
        own = args[0] if args else None
        if name == "__get__":
            return self._attribute(func, own)
        if func in (_TENSOR.to, _TENSOR.cpu, _TENSOR.type_as):
            return self._moved(func, own, args[1:], kwargs)
        if name == "numpy" and kwargs.get("force"):
            return func(own.clone(), force=True)
        if name in ("numpy", "__array__") and is_on_it(own):
            raise TypeError(f"can't convert {DEVICE} tensor to numpy. Use Tensor.cpu() first.")
        if func is torch._C._nn._parse_to:
            return func(*args, **kwargs)
        if name == "__deepcopy__":
            return placed(func(*args)) if is_on_it(own) else func(*args)
        if kwargs.get("device") is not None:
            is_wanted = torch.device(kwargs["device"]).type == DEVICE.type
            result = func(*args, **kwargs | ({"device": _CPU} if is_wanted else {}))
            if is_on_it(result) == is_wanted:
                return result
            return placed(result.clone()) if is_wanted else result.clone()
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, _TENSOR)]
        if not any(map(is_on_it, tensors)):
            return func(*args, **kwargs)
        if name in ("__getitem__", "__setitem__"):  # the index and a value may come from the host
            tensors = [own, *filter(is_on_it, tree_leaves(args[1]))]
        if name not in _MAY_MIX and any(t.dim() and not is_on_it(t) for t in tensors):
            raise RuntimeError(f"{name}: expected all tensors to be on the same device")
        self.steps += name == "backward"
        result = func(*args, **kwargs)
        return result if name == "copy_" else placed(result)

    def _attribute(self, getter, tensor):
        value, name = getter(tensor), getter.__self__.__name__
        if not is_on_it(tensor):
            return value
        return {"device": DEVICE, "is_cpu": False}.get(name, placed(value))

    def _moved(self, func, tensor, args, kwargs):
        is_wanted = is_on_it(tensor) and func is not _TENSOR.cpu

        def on_host(value):
            nonlocal is_wanted
            if isinstance(value, str | torch.device):
                is_wanted = torch.device(value).type == DEVICE.type
                return _CPU if is_wanted else value
            if isinstance(value, _TENSOR):
                is_wanted = is_on_it(value)
            return value

        args, kwargs = tree_map(on_host, (args, kwargs))
        result = func(tensor, *args, **kwargs)
        result = result.clone() if is_on_it(result) != is_wanted and result is tensor else result
        return placed(result) if is_wanted else result
