"""Read typed text into a tree. Python's parser gives the structure; nothing is ever run."""

import ast
import difflib
import math
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from curvefit_app import limits
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.formula.functions import FUNCTIONS, call
from curvefit_app.fitting.formula.tokens import (
    TOO_DEEP,
    Token,
    check_order,
    fault,
    steps_in,
    tokenise,
)
from curvefit_app.fitting.formula.tree import (
    Name,
    Node,
    Number,
    add,
    multiply,
    negate,
    power,
    reciprocal,
)

_TYPED = {name.lower(): name for name in FUNCTIONS if name[0].isalpha()}
_PI = ("pi", "π", "Pi", "PI")
_INPUT = re.compile("x([1-9][0-9]*)?")
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
# One level of brackets may hold a function, a sum and a product.
_DEEPEST = 3 * limits.FORMULA_NESTING + 2


def parse(text: str, variables: Collection[str] | None = None) -> Node:
    """The tree of a typed formula. With `variables`, any other name is an error."""
    _check_size(text, "Type a formula, such as a*exp(-b*x).")
    end = text.rindex(";") if text.rstrip().endswith(";") else len(text)  # as Origin ends a line
    return _Reader(text, variables).read(0, end)


def parse_terms(text: str, variables: Collection[str] | None) -> tuple[Node, ...]:
    """The trees of terms that are separated by semicolons."""
    _check_size(text.replace(";", " "), "Type one or more terms, such as x; ln(x).")
    terms, start = [], 0
    for piece in text.split(";"):
        if piece.strip():
            terms.append(_Reader(text, variables).read(start, start + len(piece)))
        start += len(piece) + 1
    if len(terms) > limits.TERMS:
        raise CurvefitError(f"There are {len(terms):,} terms; the limit is {limits.TERMS:,}.", 0)
    return tuple(terms)


def parse_trusted(text: str) -> Node:
    """The tree of one of the program's own formulas, which may use its private functions."""
    return _Reader(text, None, private=True).read(0, len(text))


def _check_size(text: str, if_empty: str) -> None:
    if len(text) > (most := limits.FORMULA_CHARACTERS):
        raise CurvefitError(f"The text has {len(text):,} characters; the limit is {most:,}.", most)
    if not text.strip():
        raise CurvefitError(if_empty, 0)


class _Reader:
    def __init__(self, text: str, variables: Collection[str] | None, private: bool = False):
        self.text, self.variables, self.private = text, variables, private
        self.tokens: list[Token] = []
        self.capitals: set[str] = set()  # the inputs that are written as X, X1 and so on
        self.is_prism = False
        self.spellings: dict[str, str] = {}  # the first of each name, by its lower case

    def read(self, start: int, end: int) -> Node:
        steps, start = steps_in(self.text, start, end)
        parts = [self._tokens(*span) for _, *span in steps] + [self._tokens(start, end)]
        self.capitals = self._capital_inputs([token for part in parts for token in part])
        self.is_prism = bool(self.capitals and re.match(r"\s*Y\s*=", self.text[start:]))
        self.tokens = self._written_out([name for name, _, _ in steps], parts)
        # Python sees every value as "_", one token a line. So its keywords and number forms
        # play no part, and a node's line number leads back to its token.
        lines = [token.text if token.kind == "sign" else "_" for token in self.tokens]
        try:
            tree = ast.parse("(" + "\n".join(lines) + ")", mode="eval")
        except (SyntaxError, RecursionError, MemoryError):
            raise fault(TOO_DEEP, self.text, start) from None
        return self._convert(tree.body, 0)

    def _tokens(self, start: int, end: int) -> list[Token]:
        tokens = tokenise(self.text, start, end, self.variables or ())
        check_order(tokens, self.text, end, _TYPED)
        return tokens

    def _written_out(self, steps: list[str], parts: list[list[Token]]) -> list[Token]:
        """The last part, with each earlier step's own tokens in place of its name."""
        defined: dict[str, list[Token]] = {}
        tokens: list[Token] = []
        for step, part in zip([*steps, ""], parts, strict=True):
            tokens = []
            for token in part:
                if token.kind == "name":
                    token = replace(token, text=self._spelling(token.text))
                tokens += defined.get(token.text, [token])
                if steps and len(tokens) > limits.FORMULA_CHARACTERS:
                    raise fault("Written out, the formula is too long", self.text, token.position)
            brackets = (Token("sign", sign, part[0].position) for sign in "()")
            defined[self._spelling(step)] = [next(brackets), *tokens, next(brackets)]
        return tokens

    def _spelling(self, name: str) -> str:
        """To Prism, HillSlope and Hillslope are one. Symbols such as K and k stay two."""
        if not self.is_prism or len(name) < 3 or self.variables is not None:
            return name
        return self.spellings.setdefault(name.casefold(), name)

    def _capital_inputs(self, tokens: list[Token]) -> set[str]:
        """Prism writes X. Beside an x, though, X is a name like any other."""
        words = {token.text for token in tokens if token.kind == "name"}
        if any(map(_INPUT.fullmatch, words)):
            return set()
        capitals = {word for word in words if _INPUT.fullmatch(word.lower())}
        if self.variables is not None:
            return {w for w in capitals if w not in self.variables and w.lower() in self.variables}
        return capitals & {"X"} or capitals

    def _token(self, node: ast.expr) -> Token:
        return self.tokens[node.lineno - 1]

    def _fault(self, sentence: str, node: ast.expr) -> CurvefitError:
        return fault(sentence, self.text, self._token(node).position)

    def _convert(self, node: ast.expr, depth: int) -> Node:
        if depth > _DEEPEST:
            raise self._fault(TOO_DEEP, node)
        depth += 1
        match node:
            case ast.Name():
                return self._value(node)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._convert(operand, depth)
            case ast.UnaryOp(ast.USub(), operand):
                return negate(self._convert(operand, depth))
            case ast.BinOp(ast.Name() as base, ast.Pow(), exponent) if self._is_euler(base):
                return call("exp", self._convert(exponent, depth))
            case ast.BinOp(base, ast.Pow(), exponent):
                return power(self._convert(base, depth), self._convert(exponent, depth))
            case ast.BinOp(_, ast.Add() | ast.Sub(), _):
                terms = self._operands(node, ast.Add, ast.Sub, depth)
                return add(*(negate(term) if inverse else term for term, inverse in terms))
            case ast.BinOp(_, ast.Mult() | ast.Div(), _):
                parts = self._operands(node, ast.Mult, ast.Div, depth)
                return multiply(*(reciprocal(part) if inverse else part for part, inverse in parts))
            case ast.Compare(left, signs, others) if len(signs) <= 2:
                sides = pairwise(self._convert(side, depth) for side in (left, *others))
                tests = zip(signs, sides, strict=True)
                if len(signs) == 1 or not _has_comparison(others[0]):
                    return multiply(*(call(_COMPARISONS[type(s)], *pair) for s, pair in tests))
            case ast.Call(ast.Name(), [ast.Compare() as test, yes, no], []) if self._token(
                node
            ).text.lower() == "if" and not any(
                map(_has_comparison, [test.left, *test.comparators])
            ):
                holds, first, second = (self._convert(part, depth + 1) for part in (test, yes, no))
                fails = add(Number(1.0), negate(holds))
                return add(multiply(holds, first), multiply(fails, second))
            case ast.Call(ast.Name(), arguments, []):
                if len(arguments) > 3:  # `_call` nests a long min or max in pairs
                    depth += (len(arguments) - 1).bit_length()
                return self._call(node, [self._convert(part, depth) for part in arguments])
        raise self._fault("Write each comparison in brackets of its own", node)

    def _is_euler(self, node: ast.expr) -> bool:
        """Whether this is an e that means Euler's number: one that is always raised to a power."""
        if self._token(node).text != "e" or "e" in (self.variables or ()):
            return False
        texts = [*(token.text for token in self.tokens), ""]
        return all(after == "**" for text, after in pairwise(texts) if text == "e")

    def _operands(
        self, node: ast.expr, direct: type[ast.operator], inverse: type[ast.operator], depth: int
    ) -> list[tuple[Node, bool]]:
        """Unroll a run such as a + b − c, which Python nests as deep as it is long."""
        operands = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, direct | inverse):
            operands.append((node.right, isinstance(node.op, inverse)))
            node = node.left
        operands.append((node, False))
        return [(self._convert(part, depth), inverted) for part, inverted in reversed(operands)]

    def _value(self, node: ast.expr) -> Node:
        token = self._token(node)
        word = token.text
        if token.kind == "number":
            if math.isinf(float(word)):
                raise self._fault("This number is too large", node)
            return Number(float(word))
        if word in (self.variables or ()):
            return Name(word)
        if word in self.capitals:
            return Name(word.lower())
        if word in _PI:
            return Number(math.pi)
        # T0, T1 and so on are also everyday names for temperatures and times.
        if word in FUNCTIONS and not FUNCTIONS[word].expansion:
            raise self._fault(f"A function needs brackets, as in {word}(x)", node)
        if self.variables is not None:
            known = listing(list(self.variables)) or "numbers"
            advice = "write exp(1) for the number e" if word == "e" else f"use only {known}"
            raise self._fault(f"“{word}” is not known here; {advice}", node)
        return Name(word)

    def _call(self, node: ast.expr, arguments: list[Node]) -> Node:
        word = self._token(node).text
        if word.lower() in ("pow", "power") and len(arguments) == 2:
            return power(*arguments)
        if word.lower() == "sqr" and len(arguments) == 1:
            return power(arguments[0], Number(2.0))
        if word.lower() == "if":
            raise self._fault("Write a choice as if(x < c, a, b)", node)
        if word.lower() == "log" and self.capitals:
            if not self.is_prism:
                raise self._fault("Write ln or log10, since programs differ on log", node)
            word = "log10"
        name = word if self.private or word in _TYPED.values() else _any_case(word)
        if name is None:
            close = difflib.get_close_matches(word.lower(), _TYPED, 1, 0.7)
            advice = f"did you mean {_TYPED[close[0]]}" if close else f"to multiply, write {word}*("
            raise self._fault(f"“{word}” is not a function; {advice}", node)
        count = len(FUNCTIONS[name].slopes)
        if FUNCTIONS[name].name in ("min", "max"):
            while len(arguments) > 2:  # in pairs, so that a long list makes a shallow tree
                arguments = [*arguments[2:], call(name, *arguments[:2])]
        if len(arguments) != count:
            wanted = f"{count} values" if count > 1 else "1 value"
            raise self._fault(f"{word} takes {wanted}, not {len(arguments)}", node)
        return call(name, *arguments)


def _any_case(word: str) -> str | None:
    """The function that `word` names in another letter case, as EXP names exp.

    LOG is refused, since a spreadsheet's is to base 10, and so is t1 for the Chebyshev T1.
    """
    name = _TYPED.get(word.lower())
    return name if name and name != "log" and name.islower() else None


def _has_comparison(node: ast.expr) -> bool:
    """The middle of a < b < c is used twice, so nesting there would double the tree each time."""
    return any(isinstance(part, ast.Compare) for part in ast.walk(node))
