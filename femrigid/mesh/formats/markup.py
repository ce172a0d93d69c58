"""XML, as VTU and XDMF files use it."""

import re
from xml.etree import ElementTree

from femrigid._text import decoded
from femrigid.mesh.source import CUT_OFF, Source


def parse_xml(source: Source, text: bytes) -> ElementTree.Element:
    """The root of a document, whatever encoding it claims."""
    if b"<!ENTITY" in text:
        raise source.error("XML entities are not supported. Write their values in place.")
    try:
        return ElementTree.fromstring(decoded(re.sub(rb"<\?xml[^>]*>", b"", text, count=1)))
    except ElementTree.ParseError as error:
        cause = f"the XML is broken ({str(error).partition(':')[0]}). {CUT_OFF}"
        raise source.error(cause, 0, error.position[0] - 1) from None
