"""The jump from an opcode to its function, built from the table of functions when a kernel is compiled."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.compiler import Flags
from numba.extending import intrinsic

from curvesieve.core.formulas.functions import PRIMITIVES, Primitive


def switch(builder: Any, opcode: Any, emit: Callable[[Primitive], None]) -> None:
    """Emit a jump table with one case for each primitive."""
    after = builder.append_basic_block("after")
    table = builder.switch(opcode, after)
    for index, function in enumerate(PRIMITIVES):
        case = builder.append_basic_block("case")
        table.add_case(opcode.type(index), case)
        builder.position_at_end(case)
        emit(function)
        builder.branch(after)
    builder.position_at_end(after)


def emit_call(context: Any, builder: Any, function: Callable[..., Any], signature: Any, values: Any) -> Any:
    """Compile a plain function that cannot raise, and emit a call that is merged into the caller."""
    flags = Flags()
    flags.error_model = "numpy"
    flags.forceinline = True
    compiled = context.compile_subroutine(builder, function, signature, flags=flags)
    return context.call_internal_no_propagate(builder, compiled.fndesc, signature, values)[1]


def _sweep(_: Any, opcode: Any, registers: Any, step: Any, a: Any, b: Any, c: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(registers)(context, builder, arguments[1])
        width = builder.extract_value(array.shape, 1)
        target, *rows = (builder.gep(array.data, [builder.mul(row, width)]) for row in arguments[2:6])

        def loop(function: Primitive) -> None:
            scalar = types.float64(*[types.float64] * function.arity)
            with cgutils.for_range(builder, arguments[6]) as point:
                values = [builder.load(builder.gep(row, [point.index])) for row in rows[: function.arity]]
                value = emit_call(context, builder, function.value, scalar, values)
                builder.store(value, builder.gep(target, [point.index]))

        switch(builder, arguments[0], loop)
        return context.get_dummy_value()

    return types.void(types.intp, registers, *[types.intp] * 5), generate


sweep: Callable[..., None] = intrinsic(_sweep)
"""`sweep(opcode, registers, step, a, b, c, count)` fills the first `count` points of row `step` of the
C-ordered `registers` from rows `a`, `b` and `c`. The jump is outside the loop, so the loop vectorises."""


def _compute(_: Any, opcode: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = cgutils.alloca_once_value(builder, arguments[1])

        def once(function: Primitive) -> None:
            scalar = types.float64(*[types.float64] * function.arity)
            values = arguments[1 : 1 + function.arity]
            builder.store(emit_call(context, builder, function.value, scalar, values), result)

        switch(builder, arguments[0], once)
        return builder.load(result)

    return types.float64(types.intp, *[types.float64] * 3), generate


compute: Callable[[int, float, float, float], float] = intrinsic(_compute)
"""`compute(opcode, a, b, c)` is one value of a primitive, the same as `sweep` gives."""
