"""Parses row filters: the conditions of SQL's WHERE, and nothing else.

A filter becomes a tree of tuples, ``(operator, operand, ...)``, whose leaves are
``("column", name)`` and ``("value", number or text)``. No database ever sees it.
"""

import re
from typing import Any, NamedTuple

from ..core.errors import InputError

Node = tuple[Any, ...]

_TOKEN = re.compile(
    r"""(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)
      | (?P<text>'(?:[^']|'')*')
      | (?P<name>"(?:[^"]|"")*"|`(?:[^`]|``)*`)
      | (?P<word>[^\W\d][\w.]*)
      | (?P<symbol><=|>=|<>|!=|==|&&|\|\||\*\*|--|\S)""",
    re.VERBOSE,
)
_KEYWORDS = {"and", "or", "not", "in", "is", "like", "between", "null", "true", "false"}
_SPELLINGS = {"==": "=", "<>": "!=", "&&": "and", "&": "and", "||": "or", "|": "or", "**": "^"}
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_BINDING = {
    "or": 1,
    "and": 2,
    **dict.fromkeys((*COMPARISONS, "not", "in", "is", "like", "between"), 4),
    **dict.fromkeys("+-", 5),
    **dict.fromkeys("*/%", 6),
    "^": 8,
}
_MOST_TOKENS, _MOST_NESTED = 200_000, 100


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def quote_name(name: str) -> str:
    """A column's name as a filter spells it."""
    plain = name.isidentifier() and name.isascii() and name.lower() not in _KEYWORDS
    return name if plain else '"' + name.replace('"', '""') + '"'


def quote_value(value: object) -> str:
    """A number or a text as a filter spells it."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).replace("inf", "1e999")


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, word = str(match.lastgroup), match.group()
        if kind in ("text", "name"):
            word = word[1:-1].replace(word[0] * 2, word[0])
        elif kind == "symbol" or word.lower() in _KEYWORDS:
            kind, word = "symbol", _SPELLINGS.get(word, word.lower())
        tokens.append(_Token(kind, word, *match.span()))
    return [*tokens, _Token("end", "", len(text), len(text))]


class Parser:
    """Holds a filter's ``tree``, and in ``columns`` the tokens that name a column."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens, self._at, self._depth = text, _tokens(text), 0, 0
        self.columns: list[_Token] = []
        if len(self._tokens) > _MOST_TOKENS:
            raise InputError(f"The filter has more than {_MOST_TOKENS:,} parts. Shorten it.")
        self.tree = self._expression()
        if self._next.kind != "end":
            raise self._unexpected()

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _accept(self, symbol: str) -> bool:
        found = self._next[:2] == ("symbol", symbol)
        self._at += found
        return found

    def _expect(self, symbol: str) -> None:
        if not self._accept(symbol):
            raise self._unexpected()

    def _unexpected(self) -> InputError:
        token = self._next
        found = self._text[token.start : token.end]
        problem = f"has an unexpected {found} at position {token.start + 1}"
        return InputError(
            f"The filter {'ends too early' if token.kind == 'end' else problem}. "
            "Write a condition on columns, such as: size > 100 and \"run type\" = 'on'"
        )

    def _expression(self, above: int = 0) -> Node:
        self._depth += 1
        if self._depth > _MOST_NESTED:
            raise InputError(f"The filter is nested more than {_MOST_NESTED} deep. Simplify it.")
        left = self._operand()
        while self._next.kind == "symbol" and _BINDING.get(self._next.text, 0) > above:
            operator = self._next.text
            if _BINDING[operator] == _BINDING["="]:
                left = self._condition(left)
                continue
            self._at += 1
            right = self._expression(_BINDING[operator] - (operator == "^"))
            # A chain of one operator is one node, so that a long list of runs is not deep.
            chained = left[0] == operator and operator != "^"
            left = (*left, right) if chained else (operator, left, right)
        self._depth -= 1
        return left

    def _condition(self, left: Node) -> Node:
        """What follows ``left`` in a comparison. ``0 < x < 1`` means both of its parts."""
        tighter = _BINDING["="]
        links: list[Node] = []
        while self._next.kind == "symbol" and (operator := self._next.text) in COMPARISONS:
            self._at += 1
            links.append((operator, left, right := self._expression(tighter)))
            left = right
        if links:
            return ("and", *links)
        node: Node
        if self._accept("is"):
            negated = self._accept("not")
            self._expect("null")
            node = ("is null", left)
        else:
            negated = self._accept("not")
            if self._accept("between"):
                low = self._expression(tighter)
                self._expect("and")
                node = ("and", (">=", left, low), ("<=", left, self._expression(tighter)))
            elif self._accept("like"):
                node = ("like", left, self._expression(tighter))
            else:
                self._expect("in")
                self._expect("(")
                node = ("in", left, *self._list())
        return ("not", node) if negated else node

    def _list(self) -> list[Node]:
        items = [self._expression()]
        while self._accept(","):
            items.append(self._expression())
        self._expect(")")
        return items

    def _operand(self) -> Node:
        token = self._next
        if self._accept("("):
            inner = self._expression()
            self._expect(")")
            return inner
        if self._accept("not") or self._accept("!"):
            return ("not", self._expression(_BINDING["and"]))
        if self._accept("-"):
            inner = self._expression(_BINDING["*"])
            number = inner[0] == "value" and not isinstance(inner[1], str)
            return ("value", -inner[1]) if number else ("-", ("value", 0), inner)
        if self._accept("+"):
            return self._expression(_BINDING["*"])
        if self._accept("true") or self._accept("false"):
            return ("value", int(token.text == "true"))
        if token.kind in ("symbol", "end"):
            raise self._unexpected()
        self._at += 1
        if token.kind == "number":
            whole = token.text.isdigit() and float(token.text) < 2**64
            return ("value", int(token.text) if whole else float(token.text))
        if token.kind == "text":
            return ("value", token.text)
        if token.kind == "word" and self._accept("("):
            return (f"{token.text.lower()}()", *self._list())
        self.columns.append(token)
        return ("column", token.text)
