"""NamedTuples that kernels pass around by address.

Numba spreads a tuple over one argument for each word in it: hundreds, for a search. That makes the flat scan 7% slower.
This is Numba's extension interface; `AttributeTemplate` is the class that its `infer_getattr` takes.
"""

from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, typeof_impl, unbox

T = TypeVar("T", bound=type)


class Bundle(types.Type):
    def __init__(self, title: str, fields: tuple[str, ...], kinds: tuple[Any, ...]) -> None:
        self.fields, self.contents = fields, types.Tuple(kinds)
        super().__init__(f"{title}({self.contents})")


def bundle(named_tuple: T) -> T:
    """Kernels may read the fields of such a tuple by name, and hand it on. They cannot make or return one."""

    @typeof_impl.register(named_tuple)
    def _(value: Any, context: Any) -> Bundle:
        return Bundle(named_tuple.__name__, value._fields, tuple(typeof_impl(field, context) for field in value))

    return named_tuple


@register_model(Bundle)
class _BundleModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Bundle) -> None:
        super().__init__(manager, kind, manager.lookup(kind.contents).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Bundle

    def generic_resolve(self, kind: Bundle, name: str) -> Any:
        return kind.contents[kind.fields.index(name)] if name in kind.fields else None


@lower_getattr_generic(Bundle)
def _read_field(context: Any, builder: Any, kind: Bundle, address: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, address, 0, kind.fields.index(name)))


@unbox(Bundle)
def _unbox(kind: Bundle, value: Any, c: Any) -> NativeValue:
    contents = c.unbox(kind.contents, value)
    return NativeValue(cgutils.alloca_once_value(c.builder, contents.value), contents.is_error, contents.cleanup)
