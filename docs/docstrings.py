"""Turn the docstrings' Sphinx roles into links and their formulas into MathML."""

import re

from griffe import Extension
from latex2mathml.converter import convert

_DISPLAY = re.compile(r"^\.\. math::(.*(?:\n +\S.*)*)", re.MULTILINE)
_INLINE = re.compile(r":math:`([^`]+)`")
_ROLE = re.compile(r":(?:func|class|meth|mod|attr|data):`~?([\w.]+)`")


class Roles(Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            text = _DISPLAY.sub(_displayed, obj.docstring.value)
            text = _INLINE.sub(_inline, text)
            obj.docstring.value = _ROLE.sub(_linked, text)


def _inline(formula):
    """A bare ``<math>`` at the start of a line would end the paragraph."""
    return f"<span>{convert(formula[1])}</span>"


def _displayed(formula):
    return f'<div class="formula">{convert(formula[1].strip(), display="block")}</div>'


def _linked(role):
    """Link to a public name. Any other stays plain code."""
    name = role[1].rpartition(".")[2]
    return f'<autoref identifier="stratnet.{name}" optional><code>{name}</code></autoref>'
