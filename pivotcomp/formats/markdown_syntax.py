"""markdown-it, set up to say where each thing is, and to pass over what sites add to Markdown."""

import re
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from pivotcomp.formats.markup import Piece, html_tag, literal

_InlineRule = Callable[[StateInline, bool], bool]

# A line that opens or closes an admonition, a container or a template's block, or imports in MDX.
_DIRECTIVE = re.compile(r""":::|!!!|\?\?\?|\{%|\{\{[<%]|import .{1,200} from ["']|export const """)
_FOOTNOTE_LABEL = re.compile(r"\[\^[^\]\s]+\]:")
_FOOTNOTE = re.compile(r"\[\^[^\[\]\s]+\]")
_ATOM = re.compile(
    r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|\[\[[^\[\]]+\]\]|\$\$[^$]+\$\$|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d)"
)
_BREAK = re.compile(r" *\\?\n[ \t]*")
_LINE_BREAK_TAG = re.compile(r"<br\b", re.IGNORECASE)


class _AnyReference(dict[str, Any]):
    """Takes every label for a link, since its definition may come later in the stream."""

    def get(self, key: str, default: Any = None) -> Any:
        return {"href": "", "title": ""}


def parse_blocks(text: str) -> list[Token]:
    """The block tokens, with their inline content left unparsed."""
    tokens: list[Token] = []
    _PARSER.block.parse(text, _PARSER, {}, tokens)
    return tokens


def inline_pieces(content: str) -> list[Piece]:
    """A paragraph's content, cut into pieces that join up to it again."""
    tokens = _PARSER.inline.parse(content, _PARSER, {"references": _AnyReference()}, [])
    pieces: list[Piece] = []
    position = 0
    for token in tokens:
        pieces.append(_piece(token, content, position))
        position += len(pieces[-1].raw)
    return [piece for piece in pieces if piece.raw]


def escape(character: str) -> str:
    """How to write a character so that it is not taken for markup."""
    return f"\\{character}" if character in "\\`*_[]<" else character


def _piece(token: Token, content: str, start: int) -> Piece:
    raw = content[start : token.meta.get("end", start)]
    match token.type:
        case "text":
            return literal(token.content)
        case "text_special":
            return Piece("text", token.markup, token.content)
        case "softbreak" | "hardbreak":
            found = _BREAK.match(content, start)
            return Piece("break", found[0] if found else "", " ")
        case "link_open":
            return Piece("open", "[", name="link", kept=True)
        case "link_close":
            return Piece("close", raw, name="link")
        case "html_inline":
            return Piece("atom", raw, " ") if _LINE_BREAK_TAG.match(raw) else html_tag(raw)
        case "footnote":
            return Piece("tag", raw)
        case "image":
            return Piece("atom", raw)
        case "code_inline" | "atom":
            return Piece("atom", raw, token.content)
    return Piece("open" if token.nesting > 0 else "close", token.markup, name=token.markup)


def _noting_its_end(rule: _InlineRule) -> _InlineRule:
    def noting(state: StateInline, silent: bool) -> bool:
        count = len(state.tokens)
        matched = rule(state, silent)
        if len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return noting


def _autolink(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if not rules_inline.autolink(state, True):
        return False
    if not silent:
        state.push("atom", "", 0).content = state.src[start + 1 : state.pos - 1]
    return True


def _extension(state: StateInline, silent: bool) -> bool:
    for kind, pattern in ("footnote", _FOOTNOTE), ("atom", _ATOM):
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = match[0]
            state.pos = match.end()
            return True
    return False


def _line_starts_with(pattern: re.Pattern[str], state: StateBlock, line: int) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    return bool(pattern.match(state.src, start, state.eMarks[line]))


def _directive(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    if silent:  # A footnote ends the paragraph before it, and is then one itself.
        return any(_line_starts_with(mark, state, line) for mark in (_DIRECTIVE, _FOOTNOTE_LABEL))
    if not _line_starts_with(_DIRECTIVE, state, line):
        return False
    state.line = line + 1
    state.push("directive", "", 0).map = [line, state.line]
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"inline_definitions": True})
    parser.enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_blank_lines=False).disable("math_inline")
    parser.block.ruler.before("lheading", "directive", _directive, {"alt": ["paragraph"]})
    parser.inline.ruler.before("link", "extension", _noting_its_end(_extension))
    for name, rule in {
        "backticks": rules_inline.backtick,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": _autolink,
        "html_inline": rules_inline.html_inline,
    }.items():
        parser.inline.ruler.at(name, _noting_its_end(rule))
    return parser


_PARSER = _parser()
