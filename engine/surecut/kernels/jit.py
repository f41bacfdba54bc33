"""How kernels are compiled.

Numba would optimise every helper and make machine code of it, only to do both again inside each of its callers. Here a
helper stays as it was written until a kernel links it in, which halves the wait on the first launch.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import cache
from typing import Any

import numba
from numba import types
from numba.core import codegen, compiler, event, registry
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from surecut.kernels.cache import KernelCache
from surecut.runtime.jobs import Job

COMPILING = "Compiling the engine for this computer. This happens only once."
COMPILING_ELSEWHERE: dict[Any, Future[None]] = {}
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _KernelLibrary(codegen.JITCodeLibrary):
    """One round of optimisation. Numba's other two serve reference counting, which kernels do without."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def kernel(function: Callable[..., Any]) -> Any:
    """An entry point, called from Python. It frees the GIL and cannot allocate: its caller hands it every array."""
    dispatcher = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher


def needs_compiling(dispatcher: Any) -> bool:
    return not dispatcher.overloads and not dispatcher._cache.holds_any()


def wait_if_compiling_elsewhere(dispatcher: Any, job: Job) -> None:
    while dispatcher in COMPILING_ELSEWHERE and wait([COMPILING_ELSEWHERE[dispatcher]], 0.03).not_done:
        job.report(COMPILING)


def _callable_from_kernels(function: Callable[..., Any], forceinline: bool) -> Any:
    @cache
    def compiled(kinds: tuple[Any, ...]) -> Any:
        target, flags = registry.cpu_target, compiler.Flags()
        options = {**_OPTIONS, "nopython": True, "no_cpython_wrapper": True, "forceinline": forceinline}
        target.options.parse_as_flags(flags, options)
        flags.no_compile = True
        library = _HelperLibrary(target.target_context.codegen(), function.__qualname__)
        return compiler.compile_extra(
            target.typing_context, target.target_context, function, kinds, None, flags, {}, library
        )

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, args)

    class Call(AbstractTemplate):
        key = function

        def generic(self, kinds: tuple[Any, ...], _: Any) -> Any:
            # Every signed integer is passed as an int64, so that a helper is compiled once.
            plain = (types.int64 if kind in types.signed_domain else kind for kind in map(types.unliteral, kinds))
            return compiled(tuple(plain)).signature

    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(emit)
    return function


def helper(function: Callable[..., Any]) -> Any:
    """Called only from kernels, with positional arguments, and cached as a part of them."""
    return _callable_from_kernels(function, forceinline=False)


def inline(function: Callable[..., Any]) -> Any:
    """A helper that LLVM must inline, for hot loops."""
    return _callable_from_kernels(function, forceinline=True)


class _CompileListener(event.Listener):
    def __init__(self, job: Job) -> None:
        self._job = job

    def on_start(self, _: Any) -> None:
        if not self._job.cancelled:
            self._job.report(COMPILING)

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def announcing_compiles(job: Job) -> Iterator[None]:
    """Tell the job why it waits whenever a kernel is not in the cache."""
    with event.install_listener("numba:compile", _CompileListener(job)):
        yield
