"""The table through which `module.c` calls the kernels, each as `fault = entry(arguments, results)`.

Both are arrays of 8-byte words. A signature has a letter for each value: `b` a bundle's spans,
`t` a table's address and length in two words, `d` a float, `i` an int, and `?` a bool.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from carom.engine.core.checkout import CHECKED
from carom.engine.core.kernel import KERNELS, symbol_of
from carom.engine.core.records import is_bundle
from compiler.pointers import ADDRESS, WORD, Pointer, Span, span_of
from compiler.targets import MOST_WORDS, TABLE
from compiler.translation import emit_call, signature_of

_ENTRY = ir.FunctionType(ADDRESS, [WORD.as_pointer(), WORD.as_pointer()])
_ROW = ir.LiteralStructType([ADDRESS] * 4)
_LETTERS = {types.float64: "d", types.int64: "i", types.boolean: "?"}


def entry_table() -> str:
    """Intermediate code for the entries and their table, whose last row is zeros."""
    context = cpu_target.target_context
    module, rows = context.create_module("entries"), []
    for function in sorted(KERNELS, key=symbol_of):
        declared = signature_of(function)
        result = declared.return_type
        results = (
            [] if result == types.none else list(result) if isinstance(result, types.BaseTuple) else [result]
        )
        given, returned = _letters(function, declared.args), _letters(function, results)
        entry = _entry(context, module, function, given, returned)
        texts = [context.insert_const_string(module, text) for text in (symbol_of(function), given, returned)]
        rows.append(_ROW([*texts, entry.bitcast(ADDRESS)]))
    table = ir.GlobalVariable(module, ir.ArrayType(_ROW, len(rows) + 1), TABLE)
    table.initializer, table.global_constant = table.value_type([*rows, _ROW(None)]), True
    return str(module)


def _letters(function: Any, kinds: Any) -> str:
    letters = ""
    for kind in kinds:
        is_whole_bundle = isinstance(kind, Pointer) and is_bundle(kind.kind)
        letter = "b" if is_whole_bundle else "t" if isinstance(kind, Span) else _LETTERS.get(kind)
        if letter is None:
            raise TypeError(f"{symbol_of(function)}: a {kind} cannot pass between Python and a kernel")
        letters += letter
    if len(letters) + letters.count("t") > MOST_WORDS:
        raise TypeError(f"{symbol_of(function)} takes or gives more than {MOST_WORDS} words")
    return letters


def _entry(context: Any, module: Any, function: Any, given: str, returned: str) -> Any:
    entry = ir.Function(module, _ENTRY, f"{symbol_of(function)}.entry")
    builder, places = ir.IRBuilder(entry.append_basic_block()), iter(range(MOST_WORDS))

    def read(kind: Any) -> Any:
        word = builder.gep(entry.args[0], [WORD(next(places))])
        return builder.load(builder.bitcast(word, kind.as_pointer()))

    readers = {
        "b": lambda: read(ADDRESS),
        "t": lambda: span_of(builder, read(ADDRESS), read(WORD)),
        "d": lambda: read(ir.DoubleType()),
        "i": lambda: read(WORD),
        "?": lambda: builder.trunc(read(WORD), ir.IntType(1)),
    }
    fault, result = emit_call(context, builder, function, [readers[letter]() for letter in given])
    if CHECKED:
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, fault)):
            builder.ret(fault)
    for place, letter in enumerate(returned):
        value = builder.extract_value(result, place) if len(returned) > 1 else result
        word = builder.zext(value, WORD) if letter == "?" else builder.bitcast(value, WORD)
        builder.store(word, builder.gep(entry.args[1], [WORD(place)]))
    builder.ret(ADDRESS(None))
    return entry
