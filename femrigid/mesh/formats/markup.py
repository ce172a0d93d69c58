"""XML, as VTU, XDMF and DAE files use it."""

import re
from xml.etree import ElementTree

from femrigid._text import decoded
from femrigid.mesh.source import CUT_OFF, Source


def parse_xml(source: Source, text: bytes) -> ElementTree.Element:
    """The root of a document, whatever encoding it claims."""
    try:
        return ElementTree.fromstring(decoded(without_declaration(source, text)))
    except ElementTree.ParseError as error:
        cause = f"the XML is broken ({str(error).partition(':')[0]}). {CUT_OFF}"
        raise source.error(cause, 0, error.position[0] - 1) from None


def without_declaration(source: Source, text: bytes) -> bytes:
    """An editor that saves a file in another encoding leaves the declared one as it was."""
    if b"<!ENTITY" in text:
        raise source.error("XML entities are not supported. Write their values in place.")
    return re.sub(rb"<\?xml\s[^>]*>", b"", text, count=1)
